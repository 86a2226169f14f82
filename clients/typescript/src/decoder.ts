// Turns the packets of docs/compact.md into frames. It checks their order and their checksums, and joins pieces.
import type { Change } from "./model.js";
import { check, damaged, PacketError, Reader } from "./reader.js";
import { Stream } from "./stream.js";

const VERSION = 1, MODULUS = 65521, MAX_JOINED_BYTES = 2 ** 28;
const PARTIAL = 16, LONG_GAP = 6, START = 224, FIRST_PIECE = 253, LAST_PIECE = 255;

/** The news of one packet. */
export interface Frame {
  /** A start has a new one. */
  readonly stream: Stream;
  readonly tick: number;
  /** The server has held some moves back. */
  readonly isPartial: boolean;
  readonly changes: Change[];
}

/** Where a packet stands. */
interface Turn {
  readonly stream: Stream;
  readonly seq: number;
  readonly tick: number;
}

function hasChecksum(packet: Uint8Array, seed: number): boolean {
  const sum = packet.subarray(0, -2).reduce((before, byte) => (before * 256 + byte) % MODULUS, seed % MODULUS);
  return packet[packet.length - 2] === (sum & 255) && packet[packet.length - 1] === sum >> 8;
}

export class Decoder {
  /** Without it, only a start is taken. */
  private last: Turn | undefined;
  private pieces: { list: Uint8Array[]; length: number } | undefined;

  get stream(): Stream | undefined {
    return this.last?.stream;
  }

  /** Returns nothing for a piece that is not the last. */
  read(packet: Uint8Array): Frame | undefined {
    const first = packet[0] ?? damaged("it is empty");
    const whole = first < FIRST_PIECE ? packet : this.join(packet.slice(1), first);
    if (!whole) return undefined;
    const reader = new Reader(whole.subarray(0, -2)), head = reader.byte();
    this.pieces = undefined;
    const turn = head >= START ? this.readStart(whole, head, reader) : this.readNext(whole, head, reader);
    const { stream, tick } = turn;
    check(tick < 2 ** 49, "its tick is too great");
    const changes = stream.apply(reader, tick);
    this.last = turn;
    return { stream, tick, isPartial: (head & PARTIAL) > 0, changes };
  }

  private join(piece: Uint8Array, head: number): Uint8Array | undefined {
    const pieces = head === FIRST_PIECE ? { list: [], length: 0 } : this.pieces;
    if (!pieces) throw new PacketError("a packet is missing or repeated");
    this.pieces = undefined;
    pieces.list.push(piece);
    pieces.length += piece.length;
    check(piece.length > 0 && pieces.length <= MAX_JOINED_BYTES, "its pieces have a wrong length");
    if (head !== LAST_PIECE) {
      this.pieces = pieces;
      return undefined;
    }
    const whole = new Uint8Array(pieces.length);
    let at = 0;
    for (const part of pieces.list) {
      whole.set(part, at);
      at += part.length;
    }
    return whole;
  }

  /** A start is never taken for a repeat: a server that restarts may send the same bytes again. */
  private readStart(packet: Uint8Array, head: number, reader: Reader): Turn {
    check(head % 16 === 0, "it is of no known kind");
    const version = reader.byte();
    if (version !== VERSION) {
      throw new PacketError(`the packet is damaged, or of version ${version}: this client reads version ${VERSION}`);
    }
    check(hasChecksum(packet, 1), "its checksum is wrong");
    this.last = undefined;
    return { seq: reader.uint(), tick: reader.uint(), stream: new Stream(reader) };
  }

  /** The head has the low bits of the packet's number, and the checksum starts from all of it. */
  private readNext(packet: Uint8Array, head: number, reader: Reader): Turn {
    if (!this.last) {
      throw new PacketError(
        "the first packet is missing, or one was damaged: the server must connect this client again");
    }
    const { stream, tick } = this.last, seq = this.last.seq + 1, ahead = (head - seq) & 15, gap = head >> 5;
    if (ahead > 0 && hasChecksum(packet, seq + ahead)) throw new PacketError("a packet is missing before this one");
    if (ahead > 0 && hasChecksum(packet, seq + ahead - 16 + MODULUS)) throw new PacketError("the packet is repeated");
    check(ahead === 0 && hasChecksum(packet, seq), "its checksum is wrong, or many are missing or repeated");
    this.last = undefined; // a packet that fails from here on may be half applied, so none can follow it
    return { stream, seq, tick: tick + 1 + (gap === LONG_GAP ? reader.uint() : gap) };
  }
}
