// The flash and power controllers and the analog converter, which Renode lacks for this chip.

namespace Antmicro.Renode.Peripherals.Tickstep
{
    // An erase keeps it busy, but the flash can be read meanwhile. Programming is a plain write to memory.
    public class FlashController : IDoubleWordPeripheral, IKnownSize
    {
        private const long Access = 0, Key = 4, Status = 0xc, Control = 0x10, Options = 0x14;
        private const uint SecondKey = 0xcdef89ab, OptionsAsSold = 0xffffaafd;
        private const uint SectorErase = 2, Start = 1 << 16, Busy = 1 << 16, Locked = 1u << 31;
        private static readonly int[] SectorKiB = { 32, 32, 32, 32, 128, 256, 256, 256, 256, 256, 256, 256 };

        private readonly MappedMemory flash;
        private readonly Harness harness;
        private readonly IMachine machine;
        private uint access, control = Locked;
        private TimeInterval busyUntil;

        public FlashController(IMachine machine, MappedMemory flash, Harness harness) =>
            (this.machine, this.flash, this.harness) = (machine, flash, harness);

        public long Size => 0x400;

        public void Reset() => (access, control, busyUntil) = (0, Locked, TimeInterval.Empty);

        private TimeInterval Now => machine.ElapsedVirtualTime.TimeElapsed;

        public uint ReadDoubleWord(long offset) =>
            offset switch
            {
                Access => access,
                Status => Now < busyUntil ? Busy : 0,
                Control => control,
                Options => OptionsAsSold,
                _ => 0,
            };

        public void WriteDoubleWord(long offset, uint value)
        {
            if(offset == Access) access = value;
            if(offset == Key && value == SecondKey) control &= ~Locked;
            if(offset != Control || (control & Locked) != 0) return;
            control = value & ~Start;
            if((value & Start) != 0 && (value & SectorErase) != 0) Erase((int)(value >> 3 & 31));
        }

        private void Erase(int sector)
        {
            var width = 8 << (int)(control >> 8 & 3);
            if(width != 32) harness.Fail($"the flash was erased {width} bits wide, and not 32");
            var erased = new byte[SectorKiB[sector] * 1024];
            Array.Fill(erased, (byte)0xff);
            flash.WriteBytes(SectorKiB.Take(sector).Sum() * 1024, erased, 0, erased.Length);
            busyUntil = Now + TimeInterval.FromMilliseconds((ulong)SectorKiB[sector] * 1000 / 256);
        }
    }

    // A conversion ends at once, and every pin floats.
    public class AnalogConverter : IDoubleWordPeripheral, IWordPeripheral, IKnownSize
    {
        private const long Status = 0, Data = 0x4c;
        private const uint StartedAndEnded = 0x12;

        private readonly Random noise = new Random(1);

        public long Size => 0x100;

        public void Reset() { }

        public uint ReadDoubleWord(long offset) =>
            offset switch { Status => StartedAndEnded, Data => (uint)noise.Next(4096), _ => 0 };

        public ushort ReadWord(long offset) => (ushort)ReadDoubleWord(offset);

        public void WriteDoubleWord(long offset, uint value) { }

        public void WriteWord(long offset, ushort value) { }
    }

    // The regulator and its over-drive are ready at once.
    public class PowerController : IDoubleWordPeripheral, IKnownSize
    {
        private const long Control = 0, Status = 4;
        private const uint Ready = 0x34000;

        private uint control;

        public long Size => 0x400;

        public void Reset() => control = 0;

        public uint ReadDoubleWord(long offset) => offset switch { Control => control, Status => Ready, _ => 0 };

        public void WriteDoubleWord(long offset, uint value)
        {
            if(offset == Control) control = value;
        }
    }
}
