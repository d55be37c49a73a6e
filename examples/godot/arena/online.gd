extends Node
## The arena for several players. Run this scene to host, and with `-- --join=ADDRESS` to join.
##
## The casters keep abilities, attributes and effects in step. This script adds a player for each
## client, and sends the positions. `--port=N` chooses the port, and `--listen=ADDRESS` lets in
## players from other machines.

const Arena := preload("arena.gd")
const Fighter := preload("fighter.gd")
const PLAYER := preload("player.tscn")
const SERVER := 1

var options := {listen = "127.0.0.1", port = "24650", join = ""}
var peer := ENetMultiplayerPeer.new()
var _spawner := MultiplayerSpawner.new()

@onready var arena: Arena = $Arena
@onready var _ring: Node = $Arena/Ring


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		options[argument.trim_prefix("--").get_slice("=", 0)] = argument.get_slice("=", 1)
	var is_host: bool = options.join.is_empty()
	peer.set_bind_ip(options.listen if is_host else "*")
	var port: int = options.port.to_int()
	var error := peer.create_server(port) if is_host else peer.create_client(options.join, port)
	if error != OK:
		arena.announced.emit("No connection: %s" % error_string(error))
		return
	multiplayer.multiplayer_peer = peer
	multiplayer.server_disconnected.connect(arena.announced.emit.bind("The host has left."))
	# Nobody can rewind or load a game that others are playing.
	arena.set_physics_process(false)
	arena.set_process_unhandled_input(false)
	for fighter: Fighter in _ring.find_children("*", "CharacterBody3D", false):
		_share(fighter, SERVER)
	_spawner.name = "Spawner"
	_spawner.spawn_function = _make_player
	add_child(_spawner)
	_spawner.spawn_path = _spawner.get_path_to(_ring)
	if is_host:
		multiplayer.peer_connected.connect(func(id: int) -> void: _spawner.spawn(id))
		multiplayer.peer_disconnected.connect(_remove_player)


func _physics_process(_delta: float) -> void:
	arena.frame += 1


func _make_player(id: int) -> Node:
	var player: Fighter = PLAYER.instantiate()
	player.name = str(id)
	player.position = Vector3(1.5 * (id % 5 - 2), 0.0, 5.0)
	player.lacquer = Color.from_hsv(id % 12 / 12.0, 0.7, 0.9)
	player.get_node("Caster").networked = true
	player.get_node("Caster").set_multiplayer_authority(id)
	player.ready.connect(_share.bind(player, id))
	if id == multiplayer.get_unique_id():
		var host := arena.player
		arena.player = player
		player.tree_exiting.connect(func() -> void: arena.player = host)
	return player


func _remove_player(id: int) -> void:
	_ring.get_node(str(id)).queue_free()


## Only the peer `id` moves the fighter, and only the server runs its tree.
func _share(fighter: Fighter, id: int) -> void:
	fighter.caster.networked = true
	fighter.caster.flooded.connect(peer.disconnect_peer)
	var is_own := id == multiplayer.get_unique_id()
	fighter.set_physics_process(is_own)
	if fighter.has_node("Brain") and not is_own:
		fighter.get_node("Brain").free()
	var synchronizer := MultiplayerSynchronizer.new()
	synchronizer.name = "Synchronizer"
	synchronizer.replication_config = SceneReplicationConfig.new()
	for property: NodePath in [^".:position", ^".:rotation"]:
		synchronizer.replication_config.add_property(property)
		synchronizer.replication_config.property_set_spawn(property, false)
	synchronizer.set_multiplayer_authority(id)
	if not is_own:
		synchronizer.synchronized.connect(_animate.bind(fighter))
	fighter.add_child(synchronizer)


func _animate(fighter: Fighter) -> void:
	var has_moved: bool = fighter.position != fighter.get_meta(&"last_position", fighter.position)
	fighter.set_meta(&"last_position", fighter.position)
	fighter.puppet.loop("march" if has_moved else "stand", 0.15)
