// The board's end of the connection that `process.rs` describes. Each millisecond it reports what
// the pins did, and holds the board's time still until the host lets it go on.

namespace Antmicro.Renode.Peripherals.Tickstep
{
    public enum Report : byte
    {
        Stopped, Sent, Printed, Metered, Reset, Fault, Memory,
        DisplayReset, DisplayCommand, DisplayData, DisplayDeselected, Sound,
    }

    public enum Order : byte { Run, Switches, Type, Frame, Phy, Read, Reset, Freeze }

    public class Harness : IPeripheral, IGPIOReceiver, INumberedGPIOOutput
    {
        private const int SwitchCount = 24;
        // At 115200 baud.
        private const int TypedEachMillisecond = 11;
        private const int CheckSequenceBytes = 4;

        private readonly IMachine machine;
        private readonly CortexM cpu;
        private readonly STM32_Timer clock;
        private readonly IUART console;
        private readonly SynopsysEthernetMAC ethernet;
        private readonly Lan8742 phy;
        private readonly Queue<byte> typed = new Queue<byte>();
        private BinaryReader orders;
        private BinaryWriter reports;
        private uint closed;
        private int clockReads;

        public Harness(IMachine machine, CortexM cpu, STM32_Timer clock, IUART console, SynopsysEthernetMAC ethernet)
        {
            (this.machine, this.cpu, this.clock, this.console, this.ethernet) = (machine, cpu, clock, console, ethernet);
            phy = new Lan8742(machine);
            Connections = Enumerable.Range(0, SwitchCount).ToDictionary(n => n, n => (IGPIO)new GPIO());
        }

        public IReadOnlyDictionary<int, IGPIO> Connections { get; }

        public void Connect(int port)
        {
            var stream = new TcpClient("127.0.0.1", port) { NoDelay = true }.GetStream();
            orders = new BinaryReader(stream);
            reports = new BinaryWriter(new BufferedStream(stream, 1 << 16));
            phy.Attach(ethernet);
            machine.SystemBus.SetHookBeforePeripheralWrite<uint>(ethernet, MendTransmitRing);
            machine.SystemBus.SetHookAfterPeripheralRead<uint>(ethernet, HoldResetWithoutClock);
            machine.SystemBus.SetHookAfterPeripheralRead<uint>(clock, HurryBusyWait);
            console.CharReceived += letter => Tell(Report.Printed, letter);
            ethernet.FrameReady += frame =>
            {
                if(phy.HasLink) Tell(Report.Sent, frame.Bytes[..^CheckSequenceBytes]);
            };
            Exchange();
            var timer = new LimitTimer(machine.ClockSource, 1000, this, "exchange", 1, eventEnabled: true);
            timer.LimitReached += Exchange;
            timer.Enabled = true;
        }

        public void Reset()
        {
            if(reports == null) return;
            phy.LatchStraps();
            Tell(Report.Reset);
        }

        // The coin meter.
        public void OnGPIO(int number, bool high)
        {
            if(high) Tell(Report.Metered);
        }

        public void Tell(Report report, params byte[] content)
        {
            if(reports == null) return;
            lock(reports)
            {
                reports.Write((byte)report);
                reports.Write(content.Length);
                reports.Write(content);
            }
        }

        public void Fail(string why) => Tell(Report.Fault, Encoding.UTF8.GetBytes(why));

        // Renode 1.16 wraps the transmit ring to where the receive ring was when its address was
        // written. The driver writes the receive ring's afterwards.
        private uint MendTransmitRing(uint value, long offset)
        {
            const long ReceiveRing = 0x100c, TransmitRing = 0x1010;
            if(offset == TransmitRing) ethernet.WriteDoubleWord(ReceiveRing, value);
            return value;
        }

        // The controller's reset needs the PHY's clock.
        private uint HoldResetWithoutClock(uint value, long offset)
        {
            const long BusMode = 0x1000;
            return offset == BusMode && !phy.Works ? value | 1 : value;
        }

        // Reading a register is slow here, and a delay at boot reads the clock millions of times.
        private uint HurryBusyWait(uint value, long offset)
        {
            const int MostReadsInPlay = 200;
            if(++clockReads > MostReadsInPlay) cpu.SkipTime(TimeInterval.FromMicroseconds(20));
            return value;
        }

        private void Exchange()
        {
            clockReads = 0;
            try
            {
                do
                {
                    Tell(Report.Stopped);
                    lock(reports) reports.Flush();
                }
                while(ObeyUntilRun());
            }
            catch(IOException)
            {
                // The host has gone.
                Process.GetCurrentProcess().Kill();
            }
            for(var count = 0; count < TypedEachMillisecond && typed.Count > 0; count++)
            {
                console.WriteChar(typed.Dequeue());
            }
            // Directly, since a port forgets its inputs at a reset.
            foreach(var (number, pin) in Connections)
            {
                foreach(var end in pin.Endpoints) end.Receiver.OnGPIO(end.Number, (closed >> number & 1) == 0);
            }
        }

        // Returns whether there is an answer to send first.
        private bool ObeyUntilRun()
        {
            while(true)
            {
                var order = (Order)orders.ReadByte();
                var content = orders.ReadBytes(orders.ReadInt32());
                switch(order)
                {
                case Order.Run:
                    return false;
                case Order.Switches:
                    closed = BitConverter.ToUInt32(content);
                    break;
                case Order.Type:
                    foreach(var letter in content) typed.Enqueue(letter);
                    break;
                case Order.Frame:
                    if(phy.HasLink && EthernetFrame.TryCreateEthernetFrame(content, true, out var frame))
                    {
                        ethernet.ReceiveFrame(frame);
                    }
                    break;
                case Order.Phy:
                    phy.Set(plugged: content[0] != 0, working: content[1] != 0, straps: content[2]);
                    break;
                case Order.Reset:
                    typed.Clear();
                    machine.RequestReset();
                    break;
                case Order.Freeze:
                    cpu.SkipTime(TimeInterval.FromMicroseconds(BitConverter.ToUInt64(content)));
                    break;
                case Order.Read:
                    var (address, length) = (BitConverter.ToUInt32(content), BitConverter.ToInt32(content, 4));
                    Tell(Report.Memory, machine.SystemBus.ReadBytes(address, length));
                    return true;
                }
            }
        }
    }
}
