// The format of a recording, which journal.lua writes. Entities go by their place in `about.names`, their *number*.

/**
 * @typedef {object} Recording
 * @property {About} about
 * @property {{name: string, radius: number, meaning: string}[]} keys the legend
 * @property {Frame[]} frames
 *
 * @typedef {object} About
 * @property {string} caption
 * @property {boolean} is_collider
 * @property {Config} config
 * @property {number[]} axes those that run right and up, from 1
 * @property {number[]} area left, bottom, right, top
 * @property {number[]} focus the page opens on the first, and always shows the views of the rest
 * @property {string[]} names
 * @property {boolean} full
 *
 * @typedef {{shape: string, cell_size: number}} Metric
 * @typedef {Metric & {radius: number, margin: number}} Layer
 * @typedef {Metric & {dims: number, height?: number, tile_size?: number, layers?: Record<string, Layer>}} Config
 *
 * @typedef {object} Frame what changed since the frame before
 * @property {string} caption
 * @property {number} number what the user calls it
 * @property {number[]} gone
 * @property {[number, Look][]} looks
 * @property {number[][]} moves an entity and its coordinates
 * @property {[number, number][]} turns an entity and its heading
 * @property {number[][]} drawn the structure's new cells
 * @property {number[][]} erased
 * @property {[number, Run[]][]} tiles a row and all that is in it
 * @property {[string, number[], number[]][]} lights a group, what is newly lit for it, and what is no longer
 * @property {number[]} changes five numbers for each pair that began or ended: see `changesOf`
 * @property {Glimpse[]} [glimpses]
 * @property {unknown[]} pooled options and verdicts, referred to by their place in all frames' lists together
 *
 * @typedef {[entity: number, since: number, until: number, difference?: Difference]} Glimpse an entity as some of a
 *   frame's changes found it, if the frame shows it otherwise. `since` and `until` are places among those changes
 * @typedef {{position?: number[], heading?: number, options?: number, role?: string}} Difference from the frame before
 *
 * @typedef {[number, number, "wall" | "cover"]} Run equal tiles side by side: the first column and how many
 *
 * @typedef {object} Look
 * @property {string} role
 * @property {string} [label]
 * @property {Shape[]} shapes
 * @property {number} options a place in the pool
 * @property {[number, string][]} [overrides] a target and a state
 * @property {number} [parent]
 * @property {boolean} [is_ghost]
 *
 * @typedef {object} Shape as in shapes.lua
 * @property {string} kind
 * @property {number} half_width
 * @property {number} half_height
 * @property {number} [x]
 * @property {number} [y]
 * @property {boolean} [round]
 * @property {number} [angle]
 * @property {number[]} [points]
 * @property {number} [band]
 *
 * @typedef {{size?: number[], angle?: number, near?: number, polygon?: number[]}} View
 * @typedef {{size?: number[], radius?: number, path?: number[]}} Body
 *
 * @typedef {object} Options as `get` gives them, with groups as text
 * @property {number} radius
 * @property {number} margin
 * @property {number} beacon
 * @property {number} seen_within
 * @property {number} category
 * @property {number} mask
 * @property {number} limit
 * @property {number} priority
 * @property {Record<string, string>} [layers]
 * @property {View | false} [view]
 * @property {Body} [body]
 * @property {boolean} [through_walls]
 * @property {string[]} [groups]
 * @property {string[]} [only_for]
 * @property {string[]} [always_for]
 * @property {string[]} [shares_with]
 * @property {number} [fog]
 * @property {number[]} [size] in a collider
 * @property {boolean} [enabled] in a collider
 *
 * @typedef {object} Verdict as `space:explain` gives it
 * @property {boolean} sees
 * @property {string} reason
 * @property {number} [distance]
 * @property {number} [reach]
 * @property {number} [margin]
 * @property {number} [rank]
 * @property {number} [limit]
 * @property {number[]} [tile]
 * @property {string} [group]
 * @property {number} [parent]
 * @property {string} [layer]
 * @property {boolean[]} [absent] for an event: whether the watcher was gone by then, and whether the target was
 * @property {number} [gap] in a collider: the space between two bodies, below 0 if they overlap
 */

const ENTERS = 1, QUIET = 2, NUMBERS_PER_CHANGE = 5;

/**
 * @typedef {object} Change
 * @property {number} place among the frame's changes
 * @property {boolean} entered
 * @property {boolean} isEvent false if the pair predates the recording, or came from `adopt` or `release`
 * @property {number} watcher
 * @property {number} target
 * @property {number} verdict a place in the pool, or -1
 * @property {number} distance the verdict's, or -1
 */

/**
 * @param {Frame} frame
 * @returns {Change[]}
 */
export function changesOf({ changes }) {
  /** @type {Change[]} */
  const found = [];
  for (let at = 0; at < changes.length; at += NUMBERS_PER_CHANGE) {
    found.push({
      place: found.length, entered: (changes[at] & ENTERS) !== 0, isEvent: (changes[at] & QUIET) === 0,
      watcher: changes[at + 1], target: changes[at + 2], verdict: changes[at + 3], distance: changes[at + 4],
    });
  }
  return found;
}
