using System.Text.Json.Nodes;

namespace Aoi.Tests;

/// <summary>The pinned vectors, as spec/vectors/README.md describes them.</summary>
internal static class Vectors
{
    public static void StreamsAreRead() => ForEach("stream-*.json", vector =>
    {
        var client = new Client(delay: 0);
        var fired = new Queue<JsonNode?>();
        client.Reset += () => Fired("reset");
        client.Appeared += id => Fired("appear", id);
        client.Disappeared += id => Fired("disappear", id);
        client.Updated += (id, names) => Assert.That(
            List(Fired("update", id)["names"]).Select(name => (Value)(string?)name).ToHashSet().SetEquals(names),
            "names");
        client.EventPlayed += (id, value) => Assert.That(Is(Fired("event", id)["event"], value), $"event {value}");
        client.EffectPlayed += (place, value) =>
            Assert.That(Fired("effect") is var it && Is(it, place, 1e-9) && Is(it["event"], value), "effect");

        foreach (JsonNode step in List(vector["steps"]))
        {
            byte[] packet = Convert.FromHexString((string)step["packet"]!);
            if ((string?)step["error"] is string word)
            {
                Assert.That(Assert.Throws<InvalidDataException>(() => client.Receive(packet, 0))
                    .Message.Contains(word), $"not {word}");
                continue;
            }
            fired = new(List(step["fired"]));
            client.Receive(packet, 0);
            client.Advance(0);
            Assert.Equal((0, Id(step["id"])), (fired.Count, client.Id));
            foreach ((JsonNode entity, long id) in Drawn(client, step, 1e-9))
            {
                (double? heading, double? speed) = client.Motion(id);
                Assert.That(Is(entity["heading"], heading, 1e-9) && Is(entity["speed"], speed, 1e-9),
                    $"the motion of {id}");
                Assert.That(Id(entity["parent"]) == client.Parent(id) && Is(entity["state"], client.State(id)),
                    $"the parent or state of {id}");
            }
        }

        JsonNode Fired(string name, long? id = null)
        {
            JsonNode next = fired.Dequeue()!;
            Assert.Equal(((string?)next["name"], Id(next["id"])), (name, id));
            return next;
        }
    });

    public static void LinksAreDrawn() => ForEach("link-*.json", vector =>
    {
        var client = new Client((double?)vector["delay"]);
        var packets = new Queue<JsonNode>(List(vector["packets"]));
        int frame = 0;
        foreach (JsonNode drawn in List(vector["drawn"]))
        {
            while (frame < (int)drawn["frame"]!)
            {
                double now = ++frame / 60.0;
                while (packets.TryPeek(out JsonNode? next) && (double)next["at"]! <= now)
                {
                    client.Receive(Convert.FromHexString((string)packets.Dequeue()["packet"]!), (double)next["at"]!);
                }
                client.Advance(now);
            }
            Drawn(client, drawn, 1e-6);
        }
    });

    private static void ForEach(string pattern, Action<JsonNode> play)
    {
        string[] paths = Directory.GetFiles("spec/vectors", pattern);
        Assert.That(paths.Length > 0, $"there is no {pattern}");
        foreach (string path in paths)
        {
            Console.WriteLine($"        {path}");
            play(JsonNode.Parse(File.ReadAllText(path))!);
        }
    }

    // Checks the moment and the positions, and returns the entities.
    private static (JsonNode, long)[] Drawn(Client client, JsonNode expected, double tolerance)
    {
        (JsonNode, long)[] entities =
            [.. List(expected["entities"]).Select(entity => (entity, Id(entity["id"])!.Value))];
        Assert.That(Is(expected["time"], client.Time, tolerance), $"the time is {client.Time}, not {expected["time"]}");
        Assert.Equal(entities.Length, client.Ids.Length);
        foreach ((JsonNode entity, long id) in entities)
        {
            Assert.That(client.Position(id) is Point at && Is(entity, at, tolerance),
                $"{client.Position(id)} at {client.Time} is not {entity}");
        }
        return entities;
    }

    private static IEnumerable<JsonNode> List(JsonNode? list) => list!.AsArray().Cast<JsonNode>();

    private static long? Id(JsonNode? digits) => (string?)digits is string text ? long.Parse(text, null) : null;

    private static bool Is(JsonNode? number, double? actual, double tolerance) =>
        (double?)number is double expected
            ? actual is double it && Assert.IsNear(expected, it, tolerance)
            : actual is null;

    private static bool Is(JsonNode place, Point actual, double tolerance) =>
        Is(place["x"], actual.X, tolerance) && Is(place["y"], actual.Y, tolerance)
            && Is(place["z"] ?? 0.0, actual.Z, tolerance);

    private static bool Is(JsonNode? expected, Value actual) => actual.Kind switch
    {
        ValueKind.Nil => expected is null,
        ValueKind.Boolean => expected is JsonValue && (bool)expected == (bool)actual,
        _ when expected is not JsonObject => false,
        ValueKind.Whole => Id(expected["int"]) == (long)actual,
        ValueKind.Real => expected["float"]?.ToString().Replace("inf", "Infinity") is string text
            && (Replay.Number(text).Equals((double)actual) || Assert.IsNear(Replay.Number(text), (double)actual, 1e-9)),
        ValueKind.Text => (string?)expected["text"] is string hex
            && Convert.FromHexString(hex).SequenceEqual(actual.ToBytes()),
        _ => expected["table"] is JsonArray pairs && pairs.Count == actual.Entries.Count
            && pairs.All(pair => actual.Entries.Any(entry => Is(pair![0], entry.Key) && Is(pair[1], entry.Value))),
    };
}
