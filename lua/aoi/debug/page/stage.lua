-- The page's picture: draws a Timeline with the classes of aoi.debug.style, and maps pixels to the plane and back.
return [==[
const byId = id => document.getElementById(id);
const MOST_PIXELS = 1e6, CLICK_PIXELS = 14;

// Makes a group's children match `items`, each [tag, attributes, text], reusing the elements it has.
function fill(group, items) {
  let node = group.firstChild;
  for (const [tag, attributes, text] of items) {
    if (node?.tagName !== tag) node = group.insertBefore(document.createElementNS(group.namespaceURI, tag), node);
    for (const name in attributes) node.setAttribute(name, attributes[name]);
    if (text !== undefined) node.textContent = text;
    node = node.nextSibling;
  }
  while (group.childElementCount > items.length) group.lastChild.remove();
}

class Stage {
  constructor(element, timeline) {
    Object.assign(this, { element, timeline });
    this.fit();
  }

  fit() {
    const [left, bottom, right, top] = about.area;
    Object.assign(this, { x: (left + right) / 2, y: (bottom + top) / 2, zoom: 1 });
    this.measure();
  }

  measure() {
    const [left, bottom, right, top] = about.area;
    this.frame = this.element.getBoundingClientRect();
    this.scale = this.zoom * Math.min(this.frame.width / (right - left), this.frame.height / (top - bottom));
  }

  column(x) { return this.frame.width / 2 + (x - this.x) * this.scale; }

  row(y) { return this.frame.height / 2 - (y - this.y) * this.scale; }

  pan(columns, rows) {
    this.x -= columns / this.scale;
    this.y += rows / this.scale;
  }

  // Keeps the point under the pointer where it is.
  zoomAt({ clientX, clientY }, factor) {
    const columns = clientX - this.frame.left - this.frame.width / 2;
    const rows = clientY - this.frame.top - this.frame.height / 2;
    this.pan(-columns, -rows);
    this.zoom = Math.min(Math.max(this.zoom * factor, 0.05), 1e9);
    this.measure();
    this.pan(columns, rows);
  }

  entityAt({ clientX, clientY }) {
    let nearest, least = CLICK_PIXELS;
    for (const [number, { x, y }] of this.timeline.entities) {
      const distance = Math.hypot(this.frame.left + this.column(x) - clientX, this.frame.top + this.row(y) - clientY);
      if (distance < least) [nearest, least] = [number, distance];
    }
    return nearest;
  }

  path([left, bottom, right, top]) {
    const near = pixels => Math.min(Math.max(pixels, -9), MOST_PIXELS).toFixed(1);
    const [x1, x2, y1, y2] = [this.column(left), this.column(right), this.row(top), this.row(bottom)].map(near);
    return `M${x1} ${y1}H${x2}V${y2}H${x1}z`;
  }

  shape(entity, { kind, round, half_width, half_height, x = entity.x, y = entity.y }, emphasis) {
    const name = `${kind} ${entity.role} ${emphasis}`, r = Math.min(half_width * this.scale, MOST_PIXELS);
    if (round) return ["circle", { class: name, cx: this.column(x), cy: this.row(y), r }];
    return ["path", { class: name, d: this.path([x - half_width, y - half_height, x + half_width, y + half_height]) }];
  }

  draw(chosen, { withCells, withRanges }) {
    this.measure();
    const { entities, cells } = this.timeline, watcher = entities.get(chosen);
    const seen = new Set(watcher ? this.timeline.targets(chosen) : []);
    const radius = about.is_collider || entities.size > 1500 * this.zoom ? 2 : 3.4;
    const layers = { shapes: [], links: [], dots: [], labels: [] };
    for (const [number, entity] of entities) {
      const cx = this.column(entity.x), cy = this.row(entity.y), isChosen = number === chosen;
      for (const shape of entity.shapes) {
        if (isChosen || withRanges || shape.kind === "body" || shape.kind === "beacon") {
          layers.shapes.push(this.shape(entity, shape, isChosen ? "focus" : ""));
        }
      }
      if (seen.has(number)) {
        const x1 = this.column(watcher.x), y1 = this.row(watcher.y);
        layers.links.push(["line", { class: "link", x1, y1, x2: cx, y2: cy }]);
      }
      const emphasis = isChosen ? "focus" : seen.has(number) ? "seen" : watcher ? "dim" : "";
      const r = isChosen ? radius + 2.5 : radius, { role, label } = entity;
      layers.dots.push(["circle", { class: `dot ${role} ${emphasis}`, cx, cy, r, "data-id": about.names[number] }]);
      if (label !== undefined) layers.labels.push(["text", { class: "label", x: cx + 8, y: cy - 7 }, label]);
    }
    for (const id in layers) fill(byId(id), layers[id]);
    byId("cells").setAttribute("d", withCells ? [...cells.values()].map(box => this.path(box)).join("") : "");
  }
}
]==]
