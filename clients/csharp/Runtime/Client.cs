#nullable enable
using System;
using System.Collections.Generic;

namespace Aoi
{
    /// <summary>Reads the packets of a compact stream, and says what to draw. Use it from one thread.</summary>
    public sealed class Client
    {
        private readonly double? _delay;
        private readonly Decoder _decoder = new();
        private readonly Queue<(Stage Stage, Change Change)> _waiting = new();
        private Clock? _clock;
        private Stage? _newest, _drawn; // they differ from a start packet until the next Advance

        /// <param name="delay">The seconds that it draws behind the newest packet. By default it follows the jitter.
        /// With 0 there is no smoothing.</param>
        public Client(double? delay = null) => _delay = delay is null || (delay >= 0 && double.IsFinite(delay.Value))
            ? delay
            : throw new ArgumentOutOfRangeException(nameof(delay), delay, "aoi: delay must be seconds from 0 up");

        /// <summary>The stream starts, or starts over. Every entity is gone, with no event of its own.</summary>
        public event Action? Reset;

        /// <summary>The client now holds the entity with this id.</summary>
        public event Action<long>? Appeared;

        /// <summary>The fields with these names were set or removed.</summary>
        public event Action<long, IReadOnlyList<Value>>? Updated;

        /// <summary>The client no longer holds the entity with this id.</summary>
        public event Action<long>? Disappeared;

        /// <summary>An event of an entity, or one for this client alone, which has the client's own id.</summary>
        public event Action<long, Value>? EventPlayed;

        /// <summary>An event at a place.</summary>
        public event Action<Point, Value>? EffectPlayed;

        /// <summary>The watcher's id. Null before the first packet.</summary>
        public long? Id => _newest?.World.Id;

        /// <summary>The drawn moment, in ticks. It never goes back, but for a reset.</summary>
        public double Time => _drawn?.Time ?? 0;

        /// <summary>The entities at the drawn moment, in no order. Good until the next <see cref="Advance"/>.</summary>
        public ReadOnlySpan<long> Ids => _drawn is null ? default : _drawn.Ids;

        /// <summary>Takes the next packet. <paramref name="now"/> is seconds on any steady clock.</summary>
        /// <exception cref="System.IO.InvalidDataException">A packet is damaged, missing or repeated.</exception>
        public void Receive(ReadOnlySpan<byte> packet, double now)
        {
            RequireFinite(now);
            if (_decoder.Read(packet) is not var (world, isPartial)) return;
            if (_clock is null || _newest?.World != world)
            {
                _newest = new Stage(world, smooths: _delay != 0, now);
                _clock = new Clock(world.Interval, _delay, world.Tick, now);
                _waiting.Enqueue((_newest, new Change { Kind = ChangeKind.Reset, Tick = world.Tick }));
            }
            _clock.Hear(world.Tick, now, _newest.Hear(isPartial, _waiting), isPartial);
        }

        /// <summary>Moves the drawn moment on, and raises the events up to it. It allocates nothing.</summary>
        public void Advance(double now)
        {
            RequireFinite(now);
            if (_clock is null || _newest is null) return;
            _newest.Time = _clock.Advance(now);
            _newest.Now = _clock.Now;
            // All that came before a reset is due.
            while (_waiting.TryPeek(out var next) && (next.Stage != _newest || next.Change.Tick <= _newest.Time))
            {
                _drawn = _waiting.Dequeue().Stage;
                _drawn.Show(next.Change);
                Announce(next.Change, _drawn.World);
            }
        }

        /// <summary>Where to draw an entity. Null if the client does not hold it. It allocates nothing.</summary>
        public Point? Position(long id) =>
            _drawn?.Find(id) is Actor actor ? _drawn.Position(actor) / _drawn.World.Scale : null;

        /// <summary>Each is null if the entity has none, or the client does not hold it.</summary>
        public (double? Heading, double? Speed) Motion(long id) =>
            _drawn?.Find(id) is Actor actor ? _drawn.Motion(actor) : default;

        /// <summary>A table of an entity's fields. Nil if the client does not hold it.</summary>
        public Value State(long id) => _drawn?.Find(id)?.State ?? default(Value);

        /// <summary>What an entity rides, if the client holds that too.</summary>
        public long? Parent(long id) =>
            _drawn?.Find(id)?.Mount?.Parent is Actor parent && _drawn.Find(parent.Id) == parent ? parent.Id : null;

        /// <summary>An entity as of the newest packet, to reconcile the player's input. Null after a packet that
        /// failed half way, until the stream starts over.</summary>
        public (long Tick, Point Position, Value State)? Latest(long id) =>
            _decoder.World is World world && world.Find(id) is Entity entity
                ? (world.Tick, world.Position(entity) / world.Scale, entity.State)
                : null;

        private static void RequireFinite(double now)
        {
            if (!double.IsFinite(now)) throw new ArgumentOutOfRangeException(nameof(now), "aoi: now must be finite");
        }

        private void Announce(Change change, World world)
        {
            switch (change.Kind)
            {
                case ChangeKind.Reset: Reset?.Invoke(); break;
                case ChangeKind.Appear: Appeared?.Invoke(change.Id); break;
                case ChangeKind.Update: Updated?.Invoke(change.Id, change.Names); break;
                case ChangeKind.Disappear: Disappeared?.Invoke(change.Id); break;
                case ChangeKind.Event: EventPlayed?.Invoke(change.Id, change.Value); break;
                case ChangeKind.Effect: EffectPlayed?.Invoke(change.Place / world.Scale, change.Value); break;
            }
        }
    }
}
