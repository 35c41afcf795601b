import { aspectColour, byTopics, colouring } from "../colours";
import { isEmpty } from "../data";
import { h, typed, type View } from "../dom";
import { shortened } from "../format";
import { swatch } from "../panels/parts";
import type { State } from "../state";

export function guide({ answer }: State): string {
  const stars = answer.aspects.length ? ", each star an aspect" : "";
  return `Each dot is a text, each ring a topic${stars}. Near means alike.`;
}

export function legend(state: State): View {
  const { answer, corpus, looks, aspect } = state;
  const { legend, scale, palette } = colouring(state);
  const ramp = (colours: string[]) => h("i.ramp", { style: `background:linear-gradient(90deg,${colours.join()})` });
  const glow = aspect && aspectColour(state, answer.aspects.indexOf(aspect));
  const onchange = (event: Event) => {
    const value = typed(event);
    state.show({ colour: value === "aspect" || value === "topic" || value === "sentiment" ? value : Number(value) });
  };
  return h(
    "div.legend",
    null,
    h(
      "div.keys",
      { role: "group", "aria-label": "Legend" },
      h(
        "select",
        { "aria-label": "Colour by", value: String(looks.colour), onchange },
        h("option", { value: "aspect", disabled: !answer.aspects.length }, "Colour: aspect"),
        h("option", { value: "topic" }, "Colour: topic"),
        answer.overall && h("option", { value: "sentiment" }, "Colour: sentiment"),
        corpus.columns.map(
          (column, c) => !isEmpty(column) && h("option", { value: c }, `Colour: ${shortened(column.name, 30)}`),
        ),
      ),
      byTopics(state) &&
        !legend.length &&
        h("span", null, palette.slice(0, 4).map(swatch), "neighbouring topics differ in colour"),
      scale && h("span", null, scale[0], ramp(palette), scale[1]),
      legend.map(({ label, colour }) => h("span", { dir: "auto" }, swatch(colour), shortened(label, 24))),
      glow && h("span", null, ramp([`${glow}10`, `${glow}70`]), "where it is dense"),
    ),
    h("p", null, guide(state), answer.dims === 3 ? " Drag to rotate." : " Zoom in for more names."),
  );
}
