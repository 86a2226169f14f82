#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Aoi
{
    /// <summary>An entity, as it is drawn.</summary>
    internal sealed class Actor
    {
        public readonly long Id;
        public readonly Track Track;
        public Value State;
        public (Ride Ride, Actor Parent)? Mount; // the parent may have disappeared
        public (double Since, Point Offset)? Correction;
        public int Slot; // in the stage's ids

        public Actor(Change appearance) =>
            (Id, Track, State) = (appearance.Id, new Track(appearance), appearance.Value);
    }

    /// <summary>
    /// The world at the drawn moment. A move joins its track when it comes; every other change waits for its tick.
    /// Whenever news would make an entity jump, the jump is kept as a correction, which fades.
    /// </summary>
    internal sealed class Stage
    {
        private const double FadeSeconds = 0.5;

        private readonly bool _smooths;
        private readonly Dictionary<long, Actor> _drawn = new();
        private readonly Dictionary<Entity, Actor> _cast = new(); // those that the newest packet has
        private readonly Dictionary<Actor, long> _moving = new(); // the tick of the last move of each that may not rest
        private long[] _ids = Array.Empty<long>();
        private int _waiting; // appearances that are heard and not shown
        private long _sure; // the last tick at which the server had held nothing back
        private bool _isPartial;

        public Stage(World world, bool smooths, double now) =>
            (World, Time, Now, _smooths) = (world, world.Tick, now, smooths);

        public World World { get; }
        public double Time { get; set; }
        public double Now { get; set; } // corrections fade by this, since the drawn moment may stand still
        public ReadOnlySpan<long> Ids => _ids.AsSpan(0, _drawn.Count);

        public Actor? Find(long id) => _drawn.TryGetValue(id, out Actor? actor) ? actor : null;

        /// <summary>In the world's scale.</summary>
        public Point Position(Actor actor, int mounts = 0)
        {
            bool mayRide = mounts < Ride.MaxMounts && (_smooths || actor.Id != World.Id);
            Point place = mayRide && actor.Mount is var (ride, parent)
                ? Position(parent, mounts + 1) + ride.Offset
                : actor.Track.Position(Time);
            if (actor.Correction is not var (since, offset)) return place;
            double left = 1 - (Now - since) / FadeSeconds;
            return left > 0 ? place + offset * left : place;
        }

        public (double? Heading, double? Speed) Motion(Actor actor)
        {
            for (int i = 0; i < Ride.MaxMounts && actor.Mount is ({ SharesMotion: true }, Actor parent); i++)
            {
                actor = parent;
            }
            return actor.Mount?.Ride.Motion ?? actor.Track.Motion(Time);
        }

        /// <summary>Takes the newest packet, and queues what to show later. Says whether it has moves.</summary>
        public bool Hear(bool isPartial, Queue<(Stage, Change)> later)
        {
            if (!_isPartial) _sure = World.Tick - 1;
            _isPartial = isPartial;
            foreach (Change change in World.Changes)
            {
                if (change.Entity != null) Hear(change, change.Entity);
                bool isPlainMove = change is { Kind: ChangeKind.Move, IsTeleport: false, Dismounts: false };
                if (!isPlainMove && change.Kind != ChangeKind.Rest) later.Enqueue((this, change));
            }
            if (!isPartial)
            {
                foreach (Actor actor in _moving.Keys.Where(actor => _moving[actor] < World.Tick).ToList()) Rest(actor);
            }

            // Room is made now, so that Show allocates nothing.
            int room = _drawn.EnsureCapacity(_drawn.Count + _waiting);
            if (room > _ids.Length) Array.Resize(ref _ids, room);
            return World.Changes.Any(change => change.Kind == ChangeKind.Move);
        }

        /// <summary>Applies a change whose tick has come.</summary>
        public void Show(Change change)
        {
            Time = Math.Max(Time, change.Tick);
            if (change.Actor is not Actor actor) return;
            switch (change.Kind)
            {
                case ChangeKind.Appear:
                    (actor.Slot, actor.Mount) = (_drawn.Count, change.Mount);
                    (_ids[actor.Slot], _drawn[actor.Id]) = (actor.Id, actor);
                    _waiting--;
                    break;
                case ChangeKind.Disappear:
                    Actor last = _drawn[_ids[_drawn.Count - 1]];
                    (last.Slot, _ids[actor.Slot]) = (actor.Slot, last.Id);
                    _drawn.Remove(actor.Id);
                    break;
                case ChangeKind.Update:
                    actor.State = change.Value;
                    break;
                case ChangeKind.Ride:
                case ChangeKind.Move when change.Dismounts:
                    Point before = Position(actor);
                    actor.Mount = change.Mount;
                    KeepAt(actor, before);
                    break;
            }
            if (change.IsTeleport) actor.Correction = null;
        }

        private void Hear(Change change, Entity entity)
        {
            if (change.Kind == ChangeKind.Appear)
            {
                _cast[entity] = new Actor(change);
                _waiting++;
            }
            Actor actor = change.Actor = _cast[entity];
            if (change.Ride is Ride ride) change.Mount = (ride, _cast[ride.Parent]);
            if (change.Kind == ChangeKind.Move) Move(actor, change);
            if (change.Kind == ChangeKind.Rest) Rest(actor);
            if (change.Kind == ChangeKind.Disappear)
            {
                _cast.Remove(entity);
                _moving.Remove(actor);
            }
        }

        private void Move(Actor actor, Change move)
        {
            Point before = Position(actor);
            if (move.IsTeleport || move.Dismounts || !_smooths) actor.Track.Jump(move);
            else actor.Track.Slide(move, _sure, World.Predicts(actor.Id));
            _moving[actor] = move.Tick;
            KeepAt(actor, before);
        }

        private void Rest(Actor actor)
        {
            Point before = Position(actor);
            actor.Track.Rest();
            _moving.Remove(actor);
            KeepAt(actor, before);
        }

        // Keeps an actor at the position that it had before a change.
        private void KeepAt(Actor actor, Point before)
        {
            if (!_smooths || Position(actor).IsAt(before)) return;
            actor.Correction = null;
            actor.Correction = (Now, before - Position(actor));
        }
    }
}
