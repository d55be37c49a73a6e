//! The editor plugin of the Karakuri main screen, which forwards to the addon's GDScript.

use super::language::KarakuriLanguage;
use crate::convert::load;
use godot::classes::{
    Control, EditorInterface, EditorPlugin, GDScript, IEditorPlugin, Image, ImageTexture, Texture2D,
};
use godot::prelude::*;

const SCREEN: &str = "res://addons/karakuri/editor/screen.gd";
/// The icon is built in, because the editor asks for it before a new project has imported any file.
const ICON: &str = include_str!("../../addon/icons/tree.svg");

#[derive(GodotClass)]
#[class(base = EditorPlugin, init, tool, internal)]
struct KarakuriScreenPlugin {
    screen: Option<Gd<Control>>,
    base: Base<EditorPlugin>,
}

impl KarakuriScreenPlugin {
    /// Calls the screen, which may call the editor, which may call this plugin again.
    fn forward(&mut self, method: &str, arguments: &[Variant]) {
        let screen = self.screen.clone();
        let _unborrowed = self.base_mut();
        screen.map(|mut screen| screen.call(method, arguments));
    }
}

#[godot_api]
impl IEditorPlugin for KarakuriScreenPlugin {
    fn enter_tree(&mut self) {
        let language = KarakuriLanguage::new_gd().to_variant();
        let screen = load::<GDScript>(SCREEN).map(|mut script| script.instantiate(&[language]));
        self.screen = screen.and_then(|it| it.try_to().ok());
        let parent = EditorInterface::singleton().get_editor_main_screen();
        if let Some((mut parent, screen)) = parent.zip(self.screen.clone()) {
            parent.add_child(&screen);
        }
        self.forward("attach", &[self.to_gd().to_variant()]);
    }

    fn exit_tree(&mut self) {
        self.forward("detach", &[]);
        if let Some(screen) = self.screen.take() {
            screen.free();
        }
    }

    fn has_main_screen(&self) -> bool {
        true
    }

    fn get_plugin_name(&self) -> GString {
        "Karakuri".into()
    }

    fn get_plugin_icon(&self) -> Option<Gd<Texture2D>> {
        let (mut image, scale) = (Image::new_gd(), EditorInterface::singleton().get_editor_scale());
        image.load_svg_from_string_ex(ICON).scale(scale).done();
        ImageTexture::create_from_image(&image).map(Gd::upcast)
    }

    fn make_visible(&mut self, is_visible: bool) {
        self.forward("set_visible", &[is_visible.to_variant()]);
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        let screen = self.screen.clone();
        screen.is_some_and(|mut screen| screen.call("handles", &[object.to_variant()]).booleanize())
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        if let Some(resource) = object {
            self.forward("open", &[resource.to_variant()]);
        }
    }

    fn apply_changes(&mut self) {
        self.forward("apply_changes", &[]);
    }

    fn save_external_data(&mut self) {
        self.forward("save_all", &[]);
    }

    fn get_unsaved_status(&self, closing_scene: GString) -> GString {
        let screen = self.screen.clone().filter(|_| closing_scene.is_empty());
        let status = screen.map(|mut screen| screen.call("get_unsaved_status", &[]));
        status.and_then(|it| it.try_to().ok()).unwrap_or_default()
    }
}
