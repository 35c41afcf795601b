"""What foto can ask of a language model, if the user names one."""
