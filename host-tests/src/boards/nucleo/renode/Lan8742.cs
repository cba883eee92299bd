// The Ethernet PHY. Unlike Renode's it has a cable, a mode and an address from its straps, and can die.

namespace Antmicro.Renode.Peripherals.Tickstep
{
    public class Lan8742
    {
        private const ushort Control = 0, Status = 1, Identifier = 2, Model = 3, SpecialModes = 18, Speed = 31;
        private const ushort SoftReset = 0x8000, Negotiate = 0x1000;
        private const int AllModes = 0xe0, AddressBits = 0x1f;
        // Nothing drives the line.
        private const ushort Nobody = 0xffff;
        private static readonly TimeInterval Negotiation = TimeInterval.FromMilliseconds(500);

        private readonly IMachine machine;
        private bool plugged, working;
        private int straps, modes;
        private bool negotiates;
        private TimeInterval linkAt;

        public Lan8742(IMachine machine) => this.machine = machine;

        // In any mode but that of all abilities the model gets no link.
        public bool HasLink => working && plugged && negotiates && Now >= linkAt;

        public bool Works => working;

        private TimeInterval Now => machine.ElapsedVirtualTime.TimeElapsed;

        public void Attach(SynopsysEthernetMAC mac)
        {
            for(var address = 0; address <= AddressBits; address++)
            {
                mac.Register(new Address(this, address), new PHYRegistrationPoint((uint)address));
            }
        }

        public void Set(bool plugged, bool working, int straps)
        {
            var wakes = working && !this.working;
            if(plugged != this.plugged) linkAt = Now + Negotiation;
            (this.plugged, this.working, this.straps) = (plugged, working, straps);
            if(wakes) LatchStraps();
        }

        public void LatchStraps()
        {
            modes = straps;
            Restart();
        }

        private void Restart() => (negotiates, linkAt) = ((modes & AllModes) == AllModes, Now + Negotiation);

        private ushort Read(ushort register) => (ushort)(register switch
        {
            Control => negotiates ? Negotiate : 0,
            Status => HasLink ? 0x782d : 0x7809,
            Identifier => 0x0007,
            Model => 0xc131,
            SpecialModes => modes,
            Speed => HasLink ? 0x1058 : 0x0040,
            _ => 0,
        });

        private void Write(ushort register, ushort value)
        {
            if(register == SpecialModes) modes = value & 0xff;
            if(register == Control && (value & SoftReset) != 0) Restart();
        }

        // One of the addresses of the management bus.
        private class Address : IPhysicalLayer<ushort>
        {
            private readonly Lan8742 phy;
            private readonly int number;

            public Address(Lan8742 phy, int number) => (this.phy, this.number) = (phy, number);

            private bool Answers => phy.working && (phy.modes & AddressBits) == number;

            public ushort Read(ushort register) => Answers ? phy.Read(register) : Nobody;

            public void Write(ushort register, ushort value)
            {
                if(Answers) phy.Write(register, value);
            }

            public void Reset() { }
        }
    }
}
