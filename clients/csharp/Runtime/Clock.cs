#nullable enable
using static System.Math;

namespace Aoi
{
    /// <summary>
    /// Chooses the moment to draw: far enough behind the packets that the next one has nearly always come.
    /// Moments are in ticks, and all else is in seconds.
    /// </summary>
    internal sealed class Clock
    {
        private const double LeastWeight = 0.04; // of a packet in the averages
        private const double Surprise = 0.25; // lateness beyond the jitter that shows a shifted server clock
        private const double Jitters = 2.5, SpareTicks = 1.1, SparseTicks = 0.3; // what the delay is made of
        private const double Gain = 1.5, MostSkew = 0.35, Far = 1; // the pace changes by Gain for each second of error
        private const double Overdue = 0.5, Silence = 1.75; // how long it goes on without a promised packet, or any

        private readonly double _interval;
        private readonly double? _delay;
        private readonly long _firstTick;
        private long _newestTick, _count; // _count is the number of packets in _offset
        private bool _expectsMore;
        private double _time, _heardAt;
        private double _offset, _jitter; // the mean time at which tick 0 would have come, and the mean distance from it
        private double _sparseness; // the share of packets that leave moves out

        public Clock(double interval, double? delay, long tick, double now)
        {
            (_interval, _delay) = (interval, delay);
            _time = _firstTick = _newestTick = tick;
            Now = _heardAt = now;
            _offset = now - tick * interval;
        }

        /// <summary>When the moment was last drawn.</summary>
        public double Now { get; private set; }

        public void Hear(long tick, double now, bool hasMoves, bool isPartial)
        {
            double lateness = now - tick * _interval - _offset, usual = Surprise + 4 * _jitter;
            double weight = Max(1.0 / (_count + 1), LeastWeight);
            if (_count == 1 && lateness < 0 && now - _heardAt < _interval / 2)
            {
                _offset += lateness; // a stalled link gives all its packets at once, and the last is the least late
            }
            else if (Abs(lateness) > usual)
            {
                (_offset, _count) = (_offset + lateness, 1);
                _jitter += (usual - _jitter) * LeastWeight;
            }
            else
            {
                (_offset, _count) = (_offset + lateness * weight, _count + 1);
                _jitter += (Abs(lateness) - _jitter) * weight;
            }
            _sparseness += ((isPartial ? 1 : 0) - _sparseness) * weight;
            (_newestTick, _heardAt, _expectsMore) = (tick, now, hasMoves);
        }

        /// <summary>Returns the moment to draw.</summary>
        public double Advance(double now)
        {
            if (_delay == 0) return _newestTick;

            double delay = _delay ?? Jitters * _jitter + (SpareTicks + SparseTicks * _sparseness) * _interval;
            double horizon = _heardAt + Max(Max(Silence, 1.5 * _interval), delay), present = Min(now, horizon);
            double elapsed = Max(present - Now, 0) / _interval, goal = (present - _offset - delay) / _interval;
            double behind = (goal - _time - elapsed) * _interval, time = _time;
            if (behind > Far || time == _firstTick)
            {
                time = goal;
            }
            else if (behind > -Far)
            {
                // After a long frame, the correction must not pass the goal.
                double gain = Gain / Max(1, Gain * elapsed * _interval);
                time += elapsed * (1 + Clamp(gain * behind, -MostSkew, MostSkew));
            }
            if (now >= horizon) time = Max(time, _newestTick); // it stops here, so nothing may be left waiting
            if (_expectsMore) time = Min(time, _newestTick + Overdue / _interval);
            if (time > _time) _time = time;
            Now = Max(Now, now);
            return _time;
        }
    }
}
