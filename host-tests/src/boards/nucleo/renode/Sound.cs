// TIM6, the DAC's first channel, and the DMA stream between them. Renode's timer triggers nothing.

namespace Antmicro.Renode.Peripherals.Tickstep
{
    // Registers that keep what is written to them.
    public class Registers : IDoubleWordPeripheral, IKnownSize
    {
        private readonly uint[] values = new uint[0x100];

        public long Size => 0x400;

        public void Reset() => Array.Clear(values, 0, values.Length);

        public uint ReadDoubleWord(long offset) => values[offset / 4];

        public virtual void WriteDoubleWord(long offset, uint value) => values[offset / 4] = value;
    }

    // Stream 5 of DMA1. It moves a millisecond's samples at a time.
    public class SoundDma : Registers
    {
        private const long Control = 0x88, Count = 0x8c, Destination = 0x90, Source = 0x94;
        // Channel 7, round and round, from halfwords in memory whose address counts up.
        private const uint Enabled = 1, ModeBits = 0x1e047fc0, Mode = 0x0e002d40;
        private const uint DacInput = 0x40007408;
        private const long DacControl = 0, TimerControl1 = 0, TimerControl2 = 4, Prescaler = 0x28, Top = 0x2c;
        // The channel is on, triggered by TIM6, and asks for DMA.
        private const uint DacBits = 0x10fd, DacReady = 0x1005;
        private const uint TriggerBits = 0x70, TriggerAtUpdate = 0x20;
        private const ulong TimerKilohertz = 108000;

        private readonly IMachine machine;
        private readonly Registers timer, dac;
        private readonly Harness harness;
        private uint length;
        private ulong cycles;

        public SoundDma(IMachine machine, Registers timer, Registers dac, Harness harness)
        {
            (this.machine, this.timer, this.dac, this.harness) = (machine, timer, dac, harness);
            var clock = new LimitTimer(machine.ClockSource, 1000, this, "samples", 1, eventEnabled: true);
            clock.LimitReached += Play;
            clock.Enabled = true;
        }

        private bool IsTriggered =>
            (timer.ReadDoubleWord(TimerControl1) & Enabled) != 0
            && (timer.ReadDoubleWord(TimerControl2) & TriggerBits) == TriggerAtUpdate
            && (dac.ReadDoubleWord(DacControl) & DacBits) == DacReady;

        public override void WriteDoubleWord(long offset, uint value)
        {
            if(offset == Count) length = value;
            base.WriteDoubleWord(offset, value);
        }

        private void Play()
        {
            var control = ReadDoubleWord(Control);
            if((control & Enabled) == 0 || length == 0 || !IsTriggered) return;
            if((control & ModeBits) != Mode || ReadDoubleWord(Destination) != DacInput)
            {
                harness.Fail($"DMA1: stream 5 is not set to feed the DAC (S5CR is 0x{control:x8})");
            }
            var period = (timer.ReadDoubleWord(Prescaler) + 1UL) * (timer.ReadDoubleWord(Top) + 1UL);
            var (levels, left) = (new List<byte>(), ReadDoubleWord(Count));
            for(cycles += TimerKilohertz; cycles >= period; cycles -= period)
            {
                levels.AddRange(machine.SystemBus.ReadBytes(ReadDoubleWord(Source) + 2 * (length - left), 2));
                left = left > 1 ? left - 1 : length;
            }
            base.WriteDoubleWord(Count, left);
            harness.Tell(Report.Sound, levels.ToArray());
        }
    }
}
