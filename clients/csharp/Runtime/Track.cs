#nullable enable
using static System.Math;

namespace Aoi
{
    /// <summary>
    /// Where one entity is at any moment, going by the moves that have come so far. Each move is a key. After a key
    /// the entity goes on at the key's velocity, until it starts to slide to the next. No call may ask for an earlier
    /// moment than the call before.
    /// </summary>
    internal sealed class Track
    {
        private const int LongestSlide = 5; // ticks, when nothing says at which the entity left its course
        private const int LeastReach = 5; // ticks for which a guessed velocity is followed

        private Key _current, _last;

        public Track(Change appearance) => _current = _last = new Key(appearance);

        /// <summary>The entity has stayed where its last move put it.</summary>
        public void Rest()
        {
            if (_last.IsGuess) (_last.IsGuess, _last.Reach) = (false, 0);
        }

        /// <summary>Adds a move that takes no time.</summary>
        public void Jump(Change move)
        {
            Rest();
            _last = _last.Next = new Key(move);
        }

        /// <summary>
        /// Adds a move that is spread over the ticks in which it may have happened: those after
        /// <paramref name="sure"/>, when the server had last held nothing back. Under prediction, small errors build up
        /// for longer than that.
        /// </summary>
        public void Slide(Change move, long sure, bool predicts)
        {
            (Key last, bool wasMoving) = (_last, _last.IsGuess);
            Jump(move);
            Key key = _last;
            bool hasDrifted = predicts && key.Motion == last.Motion;
            key.From = Max(last.Tick, Max(hasDrifted ? 0 : sure, wasMoving ? 0 : key.Tick - LongestSlide));
            if (move.Velocity is null && key.From < key.Tick)
            {
                long ticks = key.Tick - key.From;
                key.Velocity = (key.Place - last.Ahead(key.From)) / ticks;
                (key.IsGuess, key.Reach) = (true, Max(2 * ticks, LeastReach));
            }
        }

        public (double? Heading, double? Speed) Motion(double time) => Seek(time).Motion;

        public Point Position(double time)
        {
            Key key = Seek(time);
            if (key.Next is not Key to || time <= to.From) return key.Ahead(time);
            Point from = key.Ahead(to.From);
            return from + (to.Place - from) * ((time - to.From) / (to.Tick - to.From));
        }

        private Key Seek(double time)
        {
            while (_current.Next?.Tick <= time) _current = _current.Next;
            return _current;
        }

        private sealed class Key
        {
            public readonly long Tick;
            public readonly Point Place;
            public readonly (double? Heading, double? Speed) Motion;
            public long From; // when the slide to it starts
            public Point Velocity; // in a tick
            public double Reach; // for how many ticks the velocity is followed
            public bool IsGuess; // the velocity is that of the slide, and not the server's prediction
            public Key? Next;

            public Key(Change move)
            {
                (Tick, From, Place, Motion) = (move.Tick, move.Tick, move.Place, move.Motion);
                if (move.Velocity is Point velocity) (Velocity, Reach) = (velocity, double.PositiveInfinity);
            }

            public Point Ahead(double time) => Place + Velocity * Clamp(time - Tick, 0, Reach);
        }
    }
}
