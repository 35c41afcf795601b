// Keeps what is costly to work out.

/** Computes a value once for each object, and forgets it with that object. */
export function memo<Key extends object, Rest extends unknown[], Value>(
  compute: (key: Key, ...rest: Rest) => Value,
): (key: Key, ...rest: Rest) => Value {
  const known = new WeakMap<Key, Value>();
  return (key, ...rest) => {
    if (!known.has(key)) known.set(key, compute(key, ...rest));
    return known.get(key) as Value;
  };
}

/** Computes a value again only when one of the things that it depends on is another. */
export function remembered<Value>(): (causes: unknown[], compute: () => Value) => Value {
  let last: { causes: unknown[]; value: Value } | undefined;
  return (causes, compute) => {
    if (!last || causes.some((cause, i) => cause !== last?.causes[i])) last = { causes, value: compute() };
    return last.value;
  };
}
