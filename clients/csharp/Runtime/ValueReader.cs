#nullable enable
using System.Collections.Generic;
using static Aoi.Reader;

namespace Aoi
{
    /// <summary>Reads values, and keeps the words and shapes that they refer to.</summary>
    internal sealed class ValueReader
    {
        private const int MaxDepth = 16, MaxTerm = 4096;
        private const byte ShortInteger = 128, ShortText = 192, ShortList = 224, Nil = 240, False = 241, True = 242;
        private const byte Integer = 243, F32 = 244, F64 = 245, Text = 246, Record = 247, Table = 248, Patch = 249;

        private readonly Dictionary<long, Value> _words = new();
        private readonly Dictionary<long, List<Value>> _shapes = new();

        public void DefineWord(Reader reader) =>
            _words[ReadTerm(reader)] = Value.FromBytes(reader.Bytes(reader.Uint()));

        public void DefineShape(Reader reader) => _shapes[ReadTerm(reader)] = ReadKeys(reader);

        public Value ReadEvent(Reader reader) => Read(reader, default, 0);

        /// <summary>Writes fields over a copy of a state, which may be nil.</summary>
        public Value ReadState(Reader reader, Value old, out IReadOnlyList<Value> names)
        {
            var state = new Dictionary<Value, Value>(old.Entries);
            names = Fill(reader, state, 0);
            foreach (Value name in names) Check(name.Kind == ValueKind.Text, "a field's name is not text");
            return new Value(state);
        }

        private static long ReadTerm(Reader reader) => reader.Uint() is long number and >= 1 and <= MaxTerm
            ? number
            : throw Damage("a definition has a wrong number");

        private static Value ReadScalar(Reader reader, byte tag) => tag switch
        {
            < ShortInteger => (Value)tag,
            < ShortText => (Value)((tag - ShortInteger) * 256 + reader.Byte()),
            < ShortList => Value.FromBytes(reader.Bytes(tag - ShortText)),
            False or True => (Value)(tag == True),
            Integer => (Value)reader.Sint(),
            F32 => (Value)reader.F32(),
            F64 => (Value)reader.F64(),
            Text => Value.FromBytes(reader.Bytes(reader.Uint())),
            _ => throw Damage("a value is of no known kind"),
        };

        private List<Value> ReadKeys(Reader reader)
        {
            var keys = new List<Value>();
            var listed = new HashSet<Value>();
            for (long left = reader.Uint(); left > 0; left--)
            {
                long word = reader.Uint();
                Value key;
                if (word == 0) key = ReadScalar(reader, reader.Byte());
                else Check(_words.TryGetValue(word, out key), "a word is not defined");
                bool isNaN = key.Kind == ValueKind.Real && double.IsNaN((double)key);
                Check(key.Kind != ValueKind.Boolean && !isNaN && listed.Add(key), "a key is not valid");
                keys.Add(key);
            }
            return keys;
        }

        // Reads some keys, and a value for each. Returns the keys.
        private List<Value> Fill(Reader reader, Dictionary<Value, Value> table, int depth)
        {
            long shape = reader.Uint();
            List<Value> keys = shape == 0
                ? ReadKeys(reader)
                : _shapes.GetValueOrDefault(shape) ?? throw Damage("a shape is not defined");
            foreach (Value key in keys) ReadEntry(reader, table, key, depth);
            return keys;
        }

        private void ReadEntry(Reader reader, Dictionary<Value, Value> table, Value key, int depth)
        {
            Value value = Read(reader, table.GetValueOrDefault(key), depth);
            if (value.IsNil) table.Remove(key);
            else table[key] = value;
        }

        // `old` is what the value replaces, and `depth` the number of tables around it.
        private Value Read(Reader reader, Value old, int depth)
        {
            byte tag = reader.Byte();
            if (tag == Nil) return default;
            if (tag is not ((>= ShortList and < Nil) or Record or Table or Patch)) return ReadScalar(reader, tag);

            Check(depth < MaxDepth, "tables are nested too deep");
            Check(tag != Patch || old.Kind == ValueKind.Table, "a patch has no table");
            Dictionary<Value, Value> table = tag == Patch ? new(old.Entries) : new();
            long length = tag < Nil ? tag - ShortList : tag == Table ? reader.Uint() : 0;
            for (long i = 1; i <= length; i++) ReadEntry(reader, table, i, depth + 1);
            if (tag > Nil) Fill(reader, table, depth + 1);
            return new Value(table);
        }
    }
}
