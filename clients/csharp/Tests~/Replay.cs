using System.Globalization;

namespace Aoi.Tests;

/// <summary>Makes the calls that record.lua made, and describes their results in the same words.</summary>
internal sealed class Replay
{
    private readonly Client _client;
    private readonly List<string> _words = [];

    private Replay(double? delay)
    {
        _client = new Client(delay);
        _client.Reset += () => Say("reset");
        _client.Appeared += id => Say("appear", id, _client.State(id), _client.Parent(id), _client.Position(id));
        _client.Updated += (id, names) =>
            Say("update", id, Table(names.Select(name => (name, (Value)true))), _client.State(id));
        _client.Disappeared += id => Say("disappear", id);
        _client.EventPlayed += (id, value) => Say("event", id, value);
        _client.EffectPlayed += (place, value) => Say("effect", place, value);
    }

    /// <summary>Each line is a call, a tab, and its result.</summary>
    public static string[][] Lines { get; } =
        Console.In.ReadToEnd().TrimEnd('\n').Split('\n').Select(line => line.Split('\t')).ToArray();

    public static double Number(string text) => double.Parse(text, CultureInfo.InvariantCulture);

    public static double? Delay(string text) => text == "nil" ? null : Number(text);

    public static void DoesWhatTheLuaClientDid()
    {
        Assert.That(Lines[^1][0] == "end", "the recording is cut short");
        (Replay replay, string name) = (new Replay(null), "");
        foreach (string[] line in Lines[..^1])
        {
            string[] call = line[0].Split(' ');
            if (call[0] == "new") (replay, name) = (new Replay(Delay(call[1])), line[1]);
            else replay.Compare(call, line[1], name);
        }
        Console.WriteLine($"        {Lines.Length - 1} calls");
    }

    // Only the last bits may differ, since a sine is not the same in every C library. Integers begin with "#".
    private static bool Agree(string expected, string actual) => expected == actual
        || (double.TryParse(expected, out double a) && double.TryParse(actual, out double b)
            && Assert.IsNear(a, b, 1e-9));

    private static string Describe(object? thing) => thing switch
    {
        null => "nil",
        long integer => $"#{integer}",
        double.NaN => "nan",
        double number => $"{number:R}".Replace("Infinity", "inf"),
        Point point => $"{Describe(point.X)} {Describe(point.Y)} {Describe(point.Z)}",
        Value { Kind: ValueKind.Whole } value => Describe((long)value),
        Value { Kind: ValueKind.Real } value when value == (long)(double)value => Describe((long)value),
        Value { Kind: ValueKind.Real } value when double.IsNaN((double)value) => "%0",
        Value { Kind: ValueKind.Real } value => $"%{BitConverter.DoubleToInt64Bits((double)value)}",
        Value { Kind: ValueKind.Text } value => "'" + Convert.ToHexString(value.ToBytes()),
        Value { Kind: ValueKind.Table } value => Table(value.Entries.Select(entry => (entry.Key, entry.Value))),
        _ => $"{thing}",
    };

    private static string Table(IEnumerable<(Value Key, Value Value)> entries) => "{" + string.Join(',',
        entries.Select(entry => $"{Describe(entry.Key)}={Describe(entry.Value)}").Order(StringComparer.Ordinal)) + "}";

    private void Say(params object?[] things) => _words.AddRange(things.Select(Describe));

    private void Compare(string[] call, string expected, string name)
    {
        _words.Clear();
        if (call[0] == "receive") Receive(Convert.FromHexString(call[2]), Number(call[1]));
        else Advance(Number(call[1]));
        string actual = string.Join(' ', _words);
        string[] left = expected.Split(' '), right = actual.Split(' ');
        if (left.Length == right.Length && left.Zip(right, Agree).All(agrees => agrees)) return;
        Assert.That(false, $"{name}: {string.Join(' ', call)}\nLua: {expected}\nC#:  {actual}");
    }

    private void Receive(byte[] packet, double now)
    {
        try
        {
            _client.Receive(packet, now);
            Say(_client.Id);
        }
        catch (InvalidDataException refusal)
        {
            Say(refusal.Message);
        }
        foreach (long id in _client.Ids.ToArray().Order())
        {
            if (_client.Latest(id) is var (tick, position, state)) Say(id, tick, position, state);
        }
    }

    private void Advance(double now)
    {
        _client.Advance(now);
        Say(_client.Time);
        foreach (long id in _client.Ids.ToArray().Order())
        {
            Say(id, _client.Position(id), _client.Motion(id).Heading, _client.Motion(id).Speed, _client.Parent(id));
        }
    }
}
