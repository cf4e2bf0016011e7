// Swaps a chart's SVG for a plotly figure of the same data. plotly.js is unpacked on first use.
(() => {
  const PALETTE = ["#1f6fb2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b4bdc8"];
  const ALERT = "#d55e00";
  const BOX = {
    high: "95th percentile", q3: "Upper quartile", median: "Median", mean: "Mean",
    q1: "Lower quartile", low: "5th percentile",
  };
  const colour = (place) => PALETTE[Math.min(place, PALETTE.length - 1)];
  const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
  // plotly reads some HTML in every label, and users' text must stay text.
  const plain = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
  const short = (text) => (text.length > 28 ? `${text.slice(0, 18)}…${text.slice(-9)}` : text);
  // plotly would read a number as local time, which is a day early west of UTC.
  const moment = (seconds) => new Date(seconds * 1000).toJSON()?.slice(0, -1).replace("T", " ") ?? "";
  const scaled = (value, unit) => (value !== null && unit === "time" ? moment(value) : value);
  const places = (items) => items.map((_, place) => place);

  function spell(value, unit) {
    if (value === null) return "unknown";
    if (unit === "share") return `${+(value * 100).toPrecision(3)}%`;
    if (unit === "time") return moment(value).slice(0, 16).replace(" 00:00", "");
    return value.toLocaleString("en", { maximumSignificantDigits: 7 });
  }

  const axis = (settings) => ({
    gridcolor: theme("--rule"), zeroline: false, automargin: true, ...settings,
  });
  const valueAxis = (unit, title = "") => axis({
    type: unit === "time" ? "date" : "linear",
    tickformat: unit === "share" ? "~%" : "",
    title: { text: plain(title), standoff: 6 },
  });

  // Labels go by position, so that equal or number-like labels stay apart.
  function labelAxis(labels, downwards, most) {
    const tickvals = places(labels).filter((place) => place % Math.ceil(labels.length / most) === 0);
    const range = [-0.5, labels.length - 0.5];
    return axis({
      tickvals,
      ticktext: tickvals.map((place) => plain(short(labels[place]))),
      range: downwards ? range.reverse() : range,
      showgrid: false,
    });
  }

  function trace(series, place, along, alongNames, unit, horizontal) {
    const [x, y] = horizontal ? ["y", "x"] : ["x", "y"];
    const low = series.low ?? [], high = series.high ?? [];
    const ranged = (i) => low[i] != null && high[i] != null;
    const range = (i) => (ranged(i) ? ` (${spell(low[i], unit)} to ${spell(high[i], unit)})` : "");
    return {
      type: series.style === "bar" ? "bar" : "scatter",
      ...(series.style === "bar"
        ? { orientation: horizontal ? "h" : "v" }
        : { mode: series.style === "line" ? "lines" : "markers" }),
      name: plain(short(series.name)),
      marker: { color: colour(place) },
      [x]: along,
      [y]: series.y,
      [`error_${y}`]: {
        visible: low.length > 0, width: 0, thickness: 1, color: theme("--ink"),
        array: series.y.map((value, i) => (ranged(i) ? high[i] - value : 0)),
        arrayminus: series.y.map((value, i) => (ranged(i) ? value - low[i] : 0)),
      },
      hoverinfo: "text",
      hovertext: series.y.map((value, i) =>
        `${plain(alongNames[i])}<br>${plain(series.name)}: ${spell(value, unit)}${range(i)}`),
    };
  }

  function rule(along, at, until, color, label = "") {
    const across = along === "x" ? "y" : "x";
    return {
      type: until == null ? "line" : "rect",
      [`${along}0`]: at, [`${along}1`]: until ?? at,
      [`${across}ref`]: `${across} domain`, [`${across}0`]: 0, [`${across}1`]: 1,
      line: { color, dash: "dash", width: until == null ? 1.2 : 0 },
      fillcolor: `${ALERT}22`,
      label: {
        text: plain(label).replace(/%/g, "&#37;"), textangle: 0, font: { color },
        textposition: until == null ? "middle" : "top center",
      },
    };
  }

  // A point in time stands for many rows, so it is named no more finely than the points lie apart.
  function pointNames(series, at, unit) {
    if (series.periods?.length) return series.periods.map((start) => `Period starting ${start}`);
    if (unit !== "time") return at.map((value) => spell(value, unit));
    const days = (at.at(-1) - at[0]) / (at.length - 1) / 86400;
    return at.map((value) => `Around ${moment(value).slice(0, days > 27 ? 7 : days >= 0.9 ? 10 : 16)}`);
  }

  function plot(chart) {
    const labelled = chart.categories.length > 0;
    const horizontal = labelled && chart.horizontal;
    const [x, y] = horizontal ? ["y", "x"] : ["x", "y"];
    const data = chart.series.map((series, place) => {
      const at = series.x.length ? series.x : places(series.y);
      const names = labelled ? at.map((v) => chart.categories[v] ?? "") : pointNames(series, at, chart.x_scale);
      const along = at.map((value) => scaled(value, chart.x_scale));
      return trace(series, place, along, names, chart.y_scale, horizontal);
    });
    const shapes = chart.marks.map(({ axis: along, at, until, label }) => {
      const unit = along === "x" ? chart.x_scale : chart.y_scale;
      const owner = chart.series.findIndex((series) => series.name === label);
      const look = owner < 0 ? [ALERT, label] : [colour(owner)];
      return rule(along === "x" ? x : y, scaled(at, unit), scaled(until, unit), ...look);
    });
    return [data, {
      [`${x}axis`]: labelled
        ? labelAxis(chart.categories, horizontal, horizontal ? 60 : 12)
        : valueAxis(chart.x_scale, chart.x_label),
      [`${y}axis`]: valueAxis(chart.y_scale, chart.y_label),
      barmode: chart.side_by_side ? "group" : "relative",
      showlegend: data.length > 1,
      shapes,
    }];
  }

  function cross({ labels, rows, shares = [], boxes = [], unit = "share", ...chart }) {
    const data = shares.map((series, place) => trace(series, place, places(labels), labels, unit, true));
    boxes.forEach((box, place) => {
      const figure = (name) => [scaled(box[name], unit)];
      if (!box.rows) return;
      // plotly's own labels would call the whiskers' ends "min" and "max".
      const lines = Object.entries(BOX).map(([key, name]) => `${name}: ${spell(box[key], unit)}`);
      const unseen = { hoverinfo: "text", hovertext: [plain(labels[place]), ...lines].join("<br>"),
        hoverlabel: { bgcolor: theme("--paper"), font: { color: theme("--ink") } }, opacity: 0, showlegend: false };
      const along = [box.mean, ...[...Array(41).keys()].map((i) => box.low + (box.high - box.low) * i / 40)];
      data.push({ ...unseen, type: "scatter", mode: "markers", x: along.map((v) => scaled(v, unit)), y: along.map(() => place) });
      data.push({
        type: "box", orientation: "h", y: [place], width: 0.7, hoverinfo: "skip", showlegend: false,
        lowerfence: figure("low"), q1: figure("q1"), median: figure("median"), q3: figure("q3"),
        upperfence: figure("high"), mean: figure("mean"),
        marker: { color: colour(chart.of_classes ? place : 0) }, line: { width: 1.2 },
      });
    });
    const counts = trace({ name: "Rows", style: "bar", y: rows }, 6, places(labels), labels, "number", true);
    return [[...data, { ...counts, xaxis: "x2", showlegend: false }], {
      xaxis: { ...valueAxis(unit, chart.measure), domain: [0, 0.74] },
      xaxis2: { ...valueAxis("number", "Rows"), domain: [0.8, 1] },
      yaxis: labelAxis(labels, true, 101),
      barmode: "relative",
      hoverdistance: boxes.length ? 40 : 20,
      showlegend: shares.length > 1,
      shapes: chart.overall == null ? [] : [rule("x", scaled(chart.overall, unit), null, theme("--ink"))],
    }];
  }

  function heatmap({ rows, columns, values, measure, low, high }) {
    const reach = Math.max(high, -low);
    const colours = [...(low < 0 ? [ALERT] : []), theme("--paper"), PALETTE[0]];
    const hovertext = values.map((row, r) => row.map((value, c) =>
      `${plain(rows[r])}<br>${plain(columns[c])}<br>${plain(measure)}: ${spell(value)}`));
    return [[{
      type: "heatmap", z: values, zmin: low < 0 ? -reach : low, zmax: reach,
      colorscale: colours.map((shade, place) => [place / (colours.length - 1), shade]),
      colorbar: { thickness: 10, outlinewidth: 0 }, hoverinfo: "text", hovertext,
    }], { xaxis: labelAxis(columns, false, 40), yaxis: labelAxis(rows, true, 60) }];
  }

  function unpack(id) {
    const packed = atob(document.getElementById(id).textContent);
    const bytes = new Uint8Array(packed.length).map((_, place) => packed.charCodeAt(place));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).text();
  }

  async function load() {
    const script = document.createElement("script");
    script.textContent = await unpack("plotly-packed");
    document.head.append(script);
    return JSON.parse(await unpack("charts-packed"));
  }

  let loaded;

  async function explore(holder, picture) {
    const charts = await (loaded ??= load());
    const chart = charts[holder.dataset.chart];
    const [data, layout] = { plot, cross, heatmap }[chart.type](chart);
    const figure = document.createElement("div");
    const height = Math.max(picture ? picture.clientHeight + 40 : 90 + 20 * (chart.labels?.length ?? 0), 240);
    picture ? picture.replaceWith(figure) : holder.append(figure);
    await Plotly.newPlot(figure, data, {
      ...layout, height, hovermode: "closest",
      margin: { l: 8, r: 8, t: 28, b: 8 },
      font: { family: '"Audit Sans", sans-serif', size: 13, color: theme("--ink") },
      legend: { orientation: "h", y: 1, yanchor: "bottom" },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: theme("--muted"), activecolor: theme("--ink") },
      paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
    }, {
      responsive: true, displaylogo: false, showSendToCloud: false,
      modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]],
    });
    return figure;
  }

  // A chart that came without a picture is drawn once it is in view.
  const inView = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      inView.unobserve(target);
      explore(target, null);
    }
  }, { rootMargin: "100% 0px" });

  for (const holder of window.DecompressionStream ? document.querySelectorAll("[data-chart]") : []) {
    const picture = holder.firstElementChild;
    if (!picture) {
      inView.observe(holder);
      continue;
    }
    const button = holder.appendChild(document.createElement("button"));
    let figure = null, busy = false;
    button.textContent = "Hover and zoom";
    button.addEventListener("click", async () => {
      if (busy) return;
      busy = true;
      if (figure) {
        Plotly.purge(figure);
        figure.replaceWith(picture);
      }
      figure = figure ? null : await explore(holder, picture);
      button.textContent = figure ? "Back to the plain chart" : "Hover and zoom";
      busy = false;
    });
  }
})();
