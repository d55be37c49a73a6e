class_name Blast
extends KarakuriTask
## The task "blast" of the meteor's tree, which only has to run on every peer.

@export var at := Vector3.ZERO
@export var radius := 1.0
