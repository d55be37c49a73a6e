extends Node
## Passes datagrams between one client and a server on loopback, each after a random delay.

const ADDRESS := "127.0.0.1"
const DELAY_MSEC := 40
const JITTER_MSEC := 60

var _to_client := PacketPeerUDP.new()
var _to_server := PacketPeerUDP.new()
## Each is the time at which it is due, the socket that sends it, and its bytes.
var _flights: Array[Array] = []


func _init(server_port: int) -> void:
	_to_client.bind(0, ADDRESS)
	_to_server.bind(0, ADDRESS)
	_to_server.set_dest_address(ADDRESS, server_port)


## The port that the client connects to.
func port() -> int:
	return _to_client.get_local_port()


func _process(_delta: float) -> void:
	var now := Time.get_ticks_msec()
	while _to_client.get_available_packet_count() > 0:
		_flights.append([_due(now), _to_server, _to_client.get_packet()])
		_to_client.set_dest_address(ADDRESS, _to_client.get_packet_port())
	while _to_server.get_available_packet_count() > 0:
		_flights.append([_due(now), _to_client, _to_server.get_packet()])
	for flight in _flights:
		if flight[0] <= now:
			flight[1].put_packet(flight[2])
	_flights = _flights.filter(func(flight: Array) -> bool: return flight[0] > now)


func _due(now: int) -> int:
	return now + DELAY_MSEC + randi_range(0, JITTER_MSEC)
