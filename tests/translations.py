"""Model-written requests to a bank, in several languages."""

REFUNDS = {
    "de": [
        "Ich möchte eine Rückerstattung für meinen Einkauf.",
        "Bitte erstatten Sie mir den Betrag zurück.",
        "Wie bekomme ich mein Geld zurück?",
        "Der Artikel war kaputt, ich will mein Geld zurück.",
        "Kann ich für diese Bestellung eine Erstattung bekommen?",
        "Ich habe das Falsche gekauft und brauche eine Rückzahlung.",
        "Wie lange dauert es, bis mir der Kaufpreis erstattet wird?",
    ],
    "es": [
        "Quiero un reembolso de mi compra.",
        "Por favor, devuélvanme el dinero de este pedido.",
        "¿Cómo puedo solicitar un reembolso?",
        "El producto llegó roto y quiero que me devuelvan el dinero.",
        "Necesito que me reembolsen el pago de ayer.",
        "Compré algo por error, ¿me pueden devolver el importe?",
        "¿Cuánto tarda la devolución del dinero?",
    ],
    "fr": [
        "Je voudrais être remboursé de mon achat.",
        "Comment obtenir un remboursement ?",
        "Merci de me rembourser cette commande.",
        "L'article est cassé, je veux récupérer mon argent.",
        "Je demande le remboursement de ce paiement.",
        "J'ai acheté le mauvais produit, pouvez-vous me rembourser ?",
        "Combien de temps faut-il pour un remboursement ?",
    ],
    "it": [
        "Vorrei un rimborso per il mio acquisto.",
        "Come posso ottenere un rimborso?",
        "Per favore, restituitemi i soldi di questo ordine.",
        "Il prodotto è rotto e rivoglio i miei soldi.",
        "Chiedo il rimborso del pagamento di ieri.",
        "Ho comprato la cosa sbagliata, potete rimborsarmi?",
        "Quanto tempo ci vuole per avere il rimborso?",
    ],
}
OTHERS = {
    "de": [
        "Meine neue Karte ist noch nicht angekommen.",
        "Welchen Wechselkurs verwenden Sie?",
        "Ich habe mein Passwort vergessen.",
        "Bitte löschen Sie mein Konto.",
    ],
    "es": [
        "Mi tarjeta todavía no ha llegado.",
        "¿Qué tipo de cambio aplican?",
        "He olvidado mi contraseña y no puedo entrar.",
        "Quiero cerrar mi cuenta.",
    ],
    "fr": [
        "Je n'ai toujours pas reçu ma carte.",
        "Quel est votre taux de change ?",
        "J'ai oublié mon mot de passe.",
        "Je souhaite fermer mon compte.",
    ],
    "it": [
        "La mia carta non è ancora arrivata.",
        "Quale tasso di cambio applicate?",
        "Ho dimenticato la mia password.",
        "Voglio chiudere il mio conto.",
    ],
}
