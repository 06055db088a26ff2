"""Which addresses a stranger's link may lead to."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Network = IPv4Network | IPv6Network
EVERYWHERE: tuple[Network, ...] = ip_network("0.0.0.0/0"), ip_network("::/0")
LOOPBACK: tuple[Network, ...] = ip_network("127.0.0.0/8"), ip_network("::1")

_NAT64, _GLOBAL_UNICAST = ip_network("64:ff9b::/96"), ip_network("2000::/3")
# Python before 3.11.10 takes most of the first for public. The second is Azure's own host.
_ALSO_PRIVATE = ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32")


def may_reach(address: str, also: Iterable[Network] = ()) -> bool:
    """Say whether an address is on the public internet, or in a network that the operator named."""
    found = _unwrapped(ip_address(address))
    if any(found in network for network in also):
        return True
    if isinstance(found, IPv6Address):
        return (
            found in _GLOBAL_UNICAST and found.is_global and not (found.sixtofour or found.teredo)
        )
    return found.is_global and not found.is_multicast and not any(found in n for n in _ALSO_PRIVATE)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Give the IPv4 address that an IPv6 one only stands for."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return IPv4Address(int(address) % 2**32)
    return address
