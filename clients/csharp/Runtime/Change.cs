#nullable enable
using System;

namespace Aoi
{
    internal enum ChangeKind { Reset, Appear, Move, Rest, Ride, Update, Disappear, Event, Effect }

    /// <summary>What one message did. Each kind uses only some of the fields.</summary>
    internal sealed class Change
    {
        public ChangeKind Kind;
        public long Tick;
        public long Id;
        public Entity? Entity; // none in a reset, an event or an effect
        public Point Place;
        public Point? Velocity; // if the entity is predicted
        public (double? Heading, double? Speed) Motion;
        public bool IsTeleport, Dismounts;
        public Ride? Ride;
        public Value Value; // a state or an event
        public Value[] Names = Array.Empty<Value>();

        // The stage fills these in.
        public Actor? Actor;
        public (Ride Ride, Actor Parent)? Mount;
    }

    /// <summary>An entity as of the newest packet.</summary>
    internal sealed class Entity
    {
        public long Id;
        public long Tick; // when it was at Place
        public Point Place;
        public (double? Heading, double? Speed) Motion;
        public Value State;
        public long UpdatedAt = -1;
        public Ride? Ride;
    }

    internal sealed class Ride
    {
        /// <summary>How many parents are followed. Entities can form a ring.</summary>
        public const int MaxMounts = 16;

        public readonly Entity Parent; // it may have disappeared
        public Point Offset;
        public bool SharesMotion;
        public (double? Heading, double? Speed) Motion;

        public Ride(Entity parent) => Parent = parent;
    }
}
