// What has become of an aspect or a topic in a newer answer.

import { type Answer, type Aspect, ownKeywords, type Topic } from "./data";
import { whole } from "./format";

export const sameKeywords = (a: Aspect, b: Aspect): boolean =>
  JSON.stringify(a.keywords.toSorted()) === JSON.stringify(b.keywords.toSorted());

/** Itself, itself under a new name, or what it was merged into. */
export function aspectHeir(aspect: Aspect, before: Aspect[], now: Aspect[]): Aspect | undefined {
  const was = (own: Aspect) => before.find(({ name }) => name === own.name);
  const holds = (own?: Aspect) => own && ownKeywords(aspect).every((word) => ownKeywords(own).includes(word));
  const kept = now.find(({ name }) => name === aspect.name);
  if (kept && sameKeywords(kept, aspect)) return kept;
  const renamed = now.find(
    (own) => sameKeywords(own, aspect) && !sameKeywords(was(own) ?? { ...own, keywords: [] }, own),
  );
  return renamed ?? kept ?? now.find((own) => holds(own) && !holds(was(own)));
}

/** The topic that shares most with these. A new map numbers its topics anew, so only their texts can tell. */
export function topicHeir(topics: Topic[], before: Answer, now: Answer): Topic | undefined {
  const [shared, wanted] = [now.topics.map(() => 0), before.topics.map((topic) => topics.includes(topic))];
  for (const [text, z] of now.topicOf.entries()) if (z >= 0 && wanted[before.topicOf[text]]) shared[z]++;
  const most = Math.max(...shared);
  return most > 0 ? now.topics[shared.indexOf(most)] : undefined;
}

/** How a new map has changed the topics, if it has. */
export function topicNews(before: Answer, now: Answer): string | null {
  const [old, fresh] = [before, now].map(({ topics, topicOf }) => {
    const sizes = topics.map(() => 0);
    for (const z of topicOf) if (z >= 0) sizes[z]++;
    return new Map(topics.map(({ name }, z) => [name, sizes[z]]));
  });
  const kept = [...fresh.keys()].filter((name) => old.has(name));
  const figures: [number, string][] = [
    [fresh.size - kept.length, "new"],
    [old.size - kept.length, "gone"],
    [kept.filter((name) => old.get(name) !== fresh.get(name)).length, "with another count"],
  ];
  const told = figures.filter(([count]) => count).map(([count, words]) => `${whole(count)} ${words}`);
  return told.length ? `The topics were brought up to date: ${told.join(", ")}.` : null;
}
