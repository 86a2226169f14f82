#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using static Aoi.Reader;

namespace Aoi
{
    /// <summary>The world as of the newest packet, and the messages of docs/compact.md that change it.</summary>
    internal sealed class World
    {
        private const int Whole = 3, Shares = 1, Heading = 4, Speed = 8, Teleport = 16, Clear = 32;
        private const double MinInterval = 1e-6, MaxInterval = 1e6; // far beyond them, moments overflow

        private readonly Dictionary<long, Entity> _byId = new(), _byAlias = new();
        private readonly ValueReader _values = new();
        private readonly List<Change> _changes = new();
        private readonly int _dimensions;
        private readonly bool _predicts;
        private Point _origin;

        /// <summary>Reads the settings in a start packet.</summary>
        public World(Reader reader)
        {
            Id = reader.Sint();
            Interval = reader.F64();
            _dimensions = reader.Byte();
            int decimals = reader.Byte(), predicts = reader.Byte();
            Check(Interval is >= MinInterval and <= MaxInterval, "its interval is out of range");
            Check(_dimensions is 2 or 3 && decimals <= 6 && predicts <= 1, "its settings are wrong");
            Scale = Math.Pow(10, decimals);
            _predicts = predicts == 1;
        }

        private enum Code
        {
            Ride = 64, Appear = 96, Steps = 112,
            Update = 115, FullUpdate, Disappear, Rest, Event, OwnEvent, Effect, Word, Shape, Origin,
        }

        public long Id { get; }
        public double Interval { get; }
        public long Tick { get; private set; }

        /// <summary>Every coordinate is kept as the server's times this.</summary>
        public double Scale { get; }

        /// <summary>What the newest packet did.</summary>
        public IReadOnlyList<Change> Changes => _changes;

        public Entity? Find(long id) => _byId.GetValueOrDefault(id);

        public bool Predicts(long id) => _predicts && id != Id;

        /// <summary>The client's own entity has its own exact position, also while it rides.</summary>
        public Point Position(Entity entity)
        {
            Point offset = default;
            for (int i = 0; i < Ride.MaxMounts && entity.Id != Id && entity.Ride is Ride ride; i++)
            {
                entity = ride.Parent;
                offset += ride.Offset;
            }
            return entity.Place + Velocity(entity).GetValueOrDefault() * (Tick - entity.Tick) + offset;
        }

        /// <summary>Applies the messages of a packet.</summary>
        public void Apply(Reader reader, long tick)
        {
            Tick = tick;
            _changes.Clear();
            while (reader.HasMore) ReadMessage(reader, reader.Byte());
        }

        private static (double?, double?) ReadMotion(Reader reader, int flags, (double? Heading, double? Speed) old)
        {
            return ((flags & Heading) != 0 ? Finite() : old.Heading, (flags & Speed) != 0 ? Finite() : old.Speed);

            double Finite() => reader.F32() is var number && double.IsFinite(number)
                ? number
                : throw Damage("a heading or a speed is not finite");
        }

        // How far prediction moves an entity in a tick.
        private Point? Velocity(Entity entity) => Predicts(entity.Id) && entity.Motion is (double heading, double speed)
            ? new Point(Math.Cos(heading), Math.Sin(heading), 0) * (speed * Interval * Scale)
            : null;

        private Entity Held(long alias) =>
            _byAlias.GetValueOrDefault(alias) ?? throw Damage("it names an entity that the client does not hold");

        private Change Add(ChangeKind kind, Entity? entity = null)
        {
            _changes.Add(new Change { Kind = kind, Tick = Tick, Entity = entity, Id = entity?.Id ?? Id });
            return _changes[^1];
        }

        // Adds a change that has the entity's own position and motion.
        private Change AddPlaced(ChangeKind kind, Entity entity)
        {
            Change change = Add(kind, entity);
            entity.Tick = Tick;
            (change.Place, change.Motion, change.Velocity) = (entity.Place, entity.Motion, Velocity(entity));
            return change;
        }

        private void ReadMessage(Reader reader, int flags)
        {
            var code = (Code)flags;
            switch (code)
            {
                case < Code.Ride: ReadMove(reader, flags); break;
                case < Code.Appear: ReadRide(reader, flags); break;
                case < Code.Steps: ReadAppearance(reader, flags); break;
                case < Code.Update: ReadSteps(reader, code - Code.Steps); break;
                case Code.Update or Code.FullUpdate: ReadUpdate(reader, code == Code.FullUpdate); break;
                case Code.Disappear: Disappear(reader.Uint()); break;
                case Code.Rest: Add(ChangeKind.Rest, Held(reader.Uint())); break;
                case Code.Event: Add(ChangeKind.Event, Held(reader.Uint())).Value = _values.ReadEvent(reader); break;
                case Code.OwnEvent: Add(ChangeKind.Event).Value = _values.ReadEvent(reader); break;
                case Code.Effect: ReadEffect(reader); break;
                case Code.Word: _values.DefineWord(reader); break;
                case Code.Shape: _values.DefineShape(reader); break;
                case Code.Origin: _origin = ReadPoint(reader); break;
                default: throw Damage("a message is of no known kind");
            }
        }

        private Point ReadPoint(Reader reader) =>
            new(reader.Sint(), reader.Sint(), _dimensions == 3 ? reader.Sint() : 0);

        // Each coordinate becomes the nearest that has the given low bits.
        private Point ReadStep(Reader reader, Point old, int form)
        {
            int bits = 8 + 4 * form, range = 1 << bits;
            long packed = reader.Fixed((_dimensions * bits + 7) / 8);
            return new Point(Nearest(old.X, 0), Nearest(old.Y, 1), _dimensions == 3 ? Nearest(old.Z, 2) : 0);

            double Nearest(double from, int axis)
            {
                double ahead = ((packed >> (axis * bits)) % range - from + range / 2) % range;
                return from + ((ahead < 0 ? ahead + range : ahead) - range / 2);
            }
        }

        private void ReadMove(Reader reader, int flags)
        {
            Entity entity = Held(reader.Uint());
            entity.Place = flags % 4 == Whole ? ReadPoint(reader) + _origin : ReadStep(reader, entity.Place, flags % 4);
            bool clears = (flags & Clear) != 0, dismounts = clears && entity.Ride != null;
            if (clears) (entity.Motion, entity.Ride) = (default, null);
            entity.Motion = ReadMotion(reader, flags, entity.Motion);
            Change move = AddPlaced(ChangeKind.Move, entity);
            (move.IsTeleport, move.Dismounts) = ((flags & Teleport) != 0, dismounts);
        }

        private void ReadSteps(Reader reader, int form)
        {
            ReadOnlySpan<byte> mask = reader.Bytes(reader.Uint());
            for (long alias = 0; alias < 8L * mask.Length; alias++)
            {
                if ((mask[(int)(alias / 8)] & (1 << (int)(alias % 8))) == 0) continue;
                Entity entity = Held(alias);
                entity.Place = ReadStep(reader, entity.Place, form);
                AddPlaced(ChangeKind.Move, entity);
            }
        }

        private void ReadRide(Reader reader, int flags)
        {
            Entity entity = Held(reader.Uint());
            Entity parent = Held(reader.Uint());
            entity.Ride = new Ride(parent) { Offset = ReadPoint(reader), SharesMotion = (flags & Shares) != 0 };
            entity.Motion = entity.Ride.Motion = ReadMotion(reader, flags, default);
            if (_changes.LastOrDefault() is { Kind: ChangeKind.Appear } appearance && appearance.Entity == entity)
            {
                appearance.Ride = entity.Ride; // so that it appears with its parent
                return;
            }
            Change change = Add(ChangeKind.Ride, entity);
            (change.Ride, change.IsTeleport) = (entity.Ride, (flags & Teleport) != 0);
        }

        private void ReadAppearance(Reader reader, int flags)
        {
            long alias = reader.Uint();
            var entity = new Entity { Id = reader.Sint() };
            Check(!_byAlias.ContainsKey(alias) && !_byId.ContainsKey(entity.Id), "an entity appears twice");
            entity.Place = ReadPoint(reader) + _origin;
            entity.Motion = ReadMotion(reader, flags, default);
            entity.State = _values.ReadState(reader, default, out _);
            _byAlias[alias] = _byId[entity.Id] = entity;
            AddPlaced(ChangeKind.Appear, entity).Value = entity.State;
        }

        private void ReadUpdate(Reader reader, bool isFull)
        {
            Entity entity = Held(reader.Uint());
            // An update copies the state, so without this a short packet could ask for much work.
            Check(entity.UpdatedAt != Tick, "an entity is updated twice");
            Value old = entity.State;
            entity.State = _values.ReadState(reader, isFull ? default : old, out IReadOnlyList<Value> written);
            entity.UpdatedAt = Tick;
            Change update = Add(ChangeKind.Update, entity);
            update.Value = entity.State;
            update.Names = (isFull ? written.Union(old.Entries.Keys) : written).ToArray();
        }

        private void ReadEffect(Reader reader)
        {
            Change effect = Add(ChangeKind.Effect);
            effect.Place = ReadPoint(reader) + _origin;
            effect.Value = _values.ReadEvent(reader);
        }

        private void Disappear(long alias)
        {
            _byId.Remove(Add(ChangeKind.Disappear, Held(alias)).Id);
            _byAlias.Remove(alias);
        }
    }
}
