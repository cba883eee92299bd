// SPI1 and the DMA stream that feeds it. Renode's SPI sends only bytes, and its DMA takes no time.

namespace Antmicro.Renode.Peripherals.Tickstep
{
    public class DisplayPort : IBytePeripheral, IWordPeripheral, IDoubleWordPeripheral, IGPIOReceiver, IKnownSize
    {
        public const uint DataAddress = 0x4001300c;
        private const long Control1 = 0, Control2 = 4, Status = 8, Data = 12;
        private const uint Enabled = 0x40, AsksDma = 2, TransmitterEmpty = 2;
        private const int SelectPin = 0, DataPin = 1, ResetPin = 2;
        private const ulong BusMegahertz = 108;

        private readonly Harness harness;
        private readonly bool[] pins = new bool[3];
        private uint control1, control2;

        public DisplayPort(Harness harness) => this.harness = harness;

        public event Action Changed;

        public long Size => 0x400;

        public bool WantsDma => (control1 & Enabled) != 0 && (control2 & AsksDma) != 0;

        private bool SendsWords => (control2 >> 8 & 15) == 15;

        public void Reset() => (control1, control2) = (0, 0x700);

        public void OnGPIO(int pin, bool high)
        {
            var rises = high && !pins[pin];
            pins[pin] = high;
            if(rises && pin == SelectPin) harness.Tell(Report.DisplayDeselected);
            if(rises && pin == ResetPin) harness.Tell(Report.DisplayReset);
        }

        // Sends what was written to the data register, and returns how long that takes.
        public TimeInterval Send(byte[] written)
        {
            for(var at = 0; SendsWords && at + 1 < written.Length; at += 2)
            {
                (written[at], written[at + 1]) = (written[at + 1], written[at]);
            }
            if(!pins[SelectPin] && (control1 & Enabled) != 0)
            {
                harness.Tell(pins[DataPin] ? Report.DisplayData : Report.DisplayCommand, written);
            }
            var divider = 2UL << (int)(control1 >> 3 & 7);
            return TimeInterval.FromMicroseconds(8 * (ulong)written.Length * divider / BusMegahertz + 1);
        }

        public uint ReadDoubleWord(long offset) =>
            offset switch { Control1 => control1, Control2 => control2, Status => TransmitterEmpty, _ => 0 };

        public void WriteDoubleWord(long offset, uint value)
        {
            if(offset == Control1) control1 = value;
            if(offset == Control2) control2 = value;
            if(offset == Data) WriteWord(offset, (ushort)value);
            Changed?.Invoke();
        }

        public ushort ReadWord(long offset) => (ushort)ReadDoubleWord(offset);

        public void WriteWord(long offset, ushort value)
        {
            if(offset == Data) Send(BitConverter.GetBytes(value));
            else WriteDoubleWord(offset, value);
        }

        public byte ReadByte(long offset) => (byte)ReadDoubleWord(offset);

        public void WriteByte(long offset, byte value)
        {
            if(offset == Data && !SendsWords) Send(new[] { value });
            else harness.Fail("SPI1: a write of one byte is not modelled here");
        }
    }

    // Stream 3 of DMA2.
    public class DisplayDma : IDoubleWordPeripheral, IKnownSize
    {
        private const long Flags = 0, ClearFlags = 8;
        private const long Control = 0x58, Count = 0x5c, Destination = 0x60, Source = 0x64;
        private const uint Enabled = 1, Interrupts = 0x10, Complete = 1 << 27;
        // Channel 3, from memory whose address counts up, once.
        private const uint ModeBits = 0x1e0407c0, Mode = 0x06000440;

        private readonly IMachine machine;
        private readonly DisplayPort port;
        private readonly Harness harness;
        private readonly Dictionary<long, uint> registers = new Dictionary<long, uint>();
        private object transfer;

        public DisplayDma(IMachine machine, DisplayPort port, Harness harness)
        {
            (this.machine, this.port, this.harness) = (machine, port, harness);
            port.Changed += Update;
        }

        public GPIO IRQ { get; } = new GPIO();

        public long Size => 0x400;

        public void Reset()
        {
            registers.Clear();
            Update();
        }

        public uint ReadDoubleWord(long offset) => registers.GetValueOrDefault(offset);

        public void WriteDoubleWord(long offset, uint value)
        {
            if(offset == ClearFlags) registers[Flags] = ReadDoubleWord(Flags) & ~value;
            else registers[offset] = value;
            Update();
        }

        private void Update()
        {
            var control = ReadDoubleWord(Control);
            IRQ.Set((control & Interrupts) != 0 && (ReadDoubleWord(Flags) & Complete) != 0);
            if((control & Enabled) == 0) transfer = null;
            else if(transfer == null && port.WantsDma) Begin(control);
        }

        private void Begin(uint control)
        {
            if((control & ModeBits) != Mode || ReadDoubleWord(Destination) != DisplayPort.DataAddress)
            {
                harness.Fail($"DMA2: stream 3 is not set to feed SPI1 (S3CR is 0x{control:x8})");
            }
            var length = (int)ReadDoubleWord(Count) << (int)(control >> 11 & 3);
            var begun = transfer = new object();
            machine.ScheduleAction(port.Send(machine.SystemBus.ReadBytes(ReadDoubleWord(Source), length)), _ =>
            {
                if(transfer != begun) return;
                registers[Flags] = ReadDoubleWord(Flags) | Complete;
                registers[Count] = 0;
                WriteDoubleWord(Control, ReadDoubleWord(Control) & ~Enabled);
            });
        }
    }
}
