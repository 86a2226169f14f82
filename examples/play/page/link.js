// A WebSocket that counts its bytes, and can pretend to be a bad network.

/** Runs each action after a wait, but never before an earlier one, as TCP does. */
function lane() {
  let last = Promise.resolve();
  return (/** @type {number} */ milliseconds, /** @type {() => void} */ action) => {
    const due = milliseconds > 0 && new Promise(resolve => setTimeout(resolve, milliseconds));
    last = last.then(() => due).then(action).catch(reportError);
  };
}

export class Link {
  /** The milliseconds that a round trip takes longer, and up to how many more each way takes at random. */
  delay = 0;
  jitter = 0;

  #socket;
  #up = lane();
  #down = lane();
  /** @type {{ at: number, bytes: number }[]} */
  #recent = [];

  /**
   * @param {string} address
   * @param {(packet: ArrayBuffer) => void} receive
   * @param {() => void} closed
   */
  constructor(address, receive, closed) {
    this.#socket = new WebSocket(address);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onclose = closed;
    this.#socket.onmessage = ({ data }) => {
      this.#recent = [...this.#lastSeconds(), { at: performance.now(), bytes: data.byteLength }];
      this.#down(this.#wait(), () => receive(data));
    };
  }

  /** @param {ArrayBuffer} message */
  send(message) {
    this.#up(this.#wait(), () => this.#socket.readyState === WebSocket.OPEN && this.#socket.send(message));
  }

  /** The bytes of packets that come in a second. */
  rate() {
    return Math.round(this.#lastSeconds().reduce((sum, { bytes }) => sum + bytes, 0) / 2);
  }

  #lastSeconds() {
    return this.#recent.filter(({ at }) => at > performance.now() - 2000);
  }

  #wait() {
    return this.delay / 2 + Math.random() * this.jitter;
  }
}
