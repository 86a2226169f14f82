namespace Aoi.Tests;

/// <summary>What is special to C#.</summary>
internal static class Calls
{
    public static void AdvanceAndPositionAllocateNothing()
    {
        int events = 0, positions = 0;
        Play(); // the runtime allocates when it first loads a type
        (events, positions) = (0, 0);
        Assert.Equal(0, Play());
        Assert.That(events > 1000 && positions > 10000, $"only {events} events and {positions} positions");

        long Play()
        {
            (Client client, long bytes) = (new Client(), 0);
            foreach (string[] call in Replay.Lines.Select(line => line[0].Split(' ')))
            {
                if (call[0] == "new")
                {
                    client = new Client(Replay.Delay(call[1]));
                    client.Appeared += _ => events++;
                    client.Updated += (_, _) => events++;
                    client.EffectPlayed += (_, _) => events++;
                }
                if (call[0] == "receive") Offer(client, Convert.FromHexString(call[2]), Replay.Number(call[1]));
                if (call[0] == "advance") bytes += Draw(client, Replay.Number(call[1]));
            }
            return bytes;
        }

        long Draw(Client client, double now)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            client.Advance(now);
            foreach (long id in client.Ids)
            {
                positions += client.Position(id).HasValue ? 1 : 0;
                _ = (client.Motion(id), client.Parent(id), client.State(id)["hp"], client.Latest(id));
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
    }

    public static void ValuesAreCast()
    {
        // { 7, 2.5, "狼", "\xFF", 3.0, { true } }
        Value list = default;
        var client = new Client(delay: 0);
        client.EventPlayed += (_, value) => list = value;
        client.Receive(Start("78 e6 07 f400002040 c3e78bbc c1ff f400004040 e1f2"), 0);
        client.Advance(0);

        Assert.Equal((7, 7.0, 2.5f, "狼", 3L),
            ((int)list[1], (double)list[1], (float)list[2], (string)list[3], (long)list[5]));
        Assert.Equal(("\uFFFD", "FF"), ((string)list[4], Convert.ToHexString(list[4].ToBytes())));
        Assert.Equal((true, true, false), ((bool)list[6][1], (bool)list[1], (bool)list["no"]["such"]));
        Assert.That(list[3] == "狼" && list[5] == 3 && list[4] != "\uFFFD" && list[6][1] != 1, "it compares wrongly");
        Assert.Equal("{1 = 7, 2 = 2.5, 3 = 狼, 4 = \uFFFD, 5 = 3, 6 = {1 = true}}", list.ToString());
        Assert.Throws<InvalidCastException>(() => (int)list[2]);
        Assert.Throws<InvalidCastException>(() => (double)list[9]);
        Assert.Throws<InvalidCastException>(() => (string)list[1]);
        Assert.Throws<OverflowException>(() => (int)(Value)(1L << 40));
    }

    public static void WrongArgumentsAreRefused()
    {
        var client = new Client();
        Assert.Throws<ArgumentOutOfRangeException>(() => new Client(-1));
        foreach (double wrong in new[] { double.NaN, double.PositiveInfinity })
        {
            Assert.Throws<ArgumentOutOfRangeException>(() => new Client(wrong));
            Assert.Throws<ArgumentOutOfRangeException>(() => client.Advance(wrong));
            Assert.Throws<ArgumentOutOfRangeException>(() => client.Receive(Start(""), wrong));
        }
        Assert.Throws<InvalidDataException>(() => client.Receive(null, 0));
        Assert.That(client is { Id: null, Time: 0, Ids.IsEmpty: true }, "it holds something");
        Assert.That(client.Position(1) is null && client.Latest(1) is null && client.State(1).IsNil, "it holds 1");
    }

    public static void AFailingHandlerLosesNoChange()
    {
        var client = new Client(delay: 0);
        var seen = new List<long>();
        client.Appeared += id => seen.Add(id == 2 ? throw new KeyNotFoundException() : id);
        client.Receive(Start("60 00 04 0000 0000  60 01 06 0000 0000"), 0); // 2 and 3 appear
        Assert.Throws<KeyNotFoundException>(() => client.Advance(0));
        client.Advance(0);
        Assert.Equal((3, 2), (seen.Single(), client.Ids.Length));
    }

    private static void Offer(Client client, byte[] packet, double now)
    {
        try
        {
            client.Receive(packet, now);
        }
        catch (InvalidDataException)
        {
            // Replay checks which packets are refused.
        }
    }

    private static byte[] Start(string messages)
    {
        byte[] body = Convert.FromHexString(("e0 01 01 01 02 9a9999999999b93f 02 02 00" + messages).Replace(" ", ""));
        int sum = body.Aggregate(1, (sum, next) => (sum * 256 + next) % 65521);
        return [.. body, (byte)sum, (byte)(sum >> 8)];
    }
}
