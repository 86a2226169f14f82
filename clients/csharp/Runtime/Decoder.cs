#nullable enable
using System;
using System.Collections.Generic;
using static Aoi.Reader;

namespace Aoi
{
    /// <summary>Applies packets to a world. It checks their order and their checksums, and joins pieces.</summary>
    internal sealed class Decoder
    {
        private const int Version = 1, Modulus = 65521, MaxJoinedBytes = 1 << 28;
        private const int LongGap = 6, Partial = 16, Start = 224, FirstPiece = 253, LastPiece = 255;

        private long _seq; // of the last packet
        private List<byte>? _pieces;

        /// <summary>Without it, only a start is taken.</summary>
        public World? World { get; private set; }

        /// <summary>Null for a piece that is not the last. A start makes a new world.</summary>
        public (World World, bool IsPartial)? Read(ReadOnlySpan<byte> bytes)
        {
            Check(!bytes.IsEmpty, "it is empty");
            byte[]? packet = bytes[0] < FirstPiece ? bytes.ToArray() : Join(bytes);
            if (packet is null) return null;

            var reader = new Reader(packet);
            int head = reader.Byte();
            _pieces = null;
            (long seq, long tick, World world) = head >= Start ? OpenStart(packet, reader) : OpenNext(packet, reader);
            Check(tick < 1L << 49, "its tick is too great");
            world.Apply(reader, tick);
            (World, _seq) = (world, seq);
            return (world, (head & Partial) != 0);
        }

        private static bool HasChecksum(byte[] packet, long seed)
        {
            long sum = (seed + Modulus) % Modulus;
            for (int i = 0; i < packet.Length - 2; i++) sum = (sum * 256 + packet[i]) % Modulus;
            return sum == packet[^2] + 256 * packet[^1];
        }

        private byte[]? Join(ReadOnlySpan<byte> piece)
        {
            if (piece[0] == FirstPiece) _pieces = new();
            List<byte> pieces = _pieces ?? throw Refusal("a packet is missing or repeated");
            _pieces = null;
            ReadOnlySpan<byte> body = piece[1..];
            Check(!body.IsEmpty && body.Length <= MaxJoinedBytes - pieces.Count, "its pieces have a wrong length");
            pieces.AddRange(body.ToArray());
            if (piece[0] == LastPiece) return pieces.ToArray();
            _pieces = pieces;
            return null;
        }

        // A start is never taken for a repeat: a server that restarts may send the same bytes again.
        private (long Seq, long Tick, World World) OpenStart(byte[] packet, Reader reader)
        {
            Check(packet[0] % 16 == 0, "it is of no known kind");
            int version = reader.Byte();
            if (version != Version)
            {
                throw Refusal($"the packet is damaged, or of version {version}: this client reads version {Version}");
            }
            Check(HasChecksum(packet, 1), "its checksum is wrong");
            World = null;
            return (reader.Uint(), reader.Uint(), new World(reader));
        }

        // The head has the low bits of the packet's number, and the checksum starts from all of it.
        private (long Seq, long Tick, World World) OpenNext(byte[] packet, Reader reader)
        {
            if (World is not World world)
            {
                throw Refusal(
                    "the first packet is missing, or one was damaged: the server must connect this client again");
            }
            long seq = _seq + 1, ahead = (packet[0] - seq) & 15;
            if (ahead > 0 && HasChecksum(packet, seq + ahead)) throw Refusal("a packet is missing before this one");
            if (ahead > 0 && HasChecksum(packet, seq + ahead - 16)) throw Refusal("the packet is repeated");
            Check(ahead == 0 && HasChecksum(packet, seq), "its checksum is wrong, or many are missing or repeated");
            World = null; // a packet that fails from here on may be half applied, so none can follow it
            int gap = packet[0] / 32;
            return (seq, world.Tick + 1 + (gap == LongGap ? reader.Uint() : gap), world);
        }
    }
}
