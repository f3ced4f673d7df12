"""The import dialog, which previews a data file and lets the user choose its read options and target."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from ...engine.common import (
    Message,
    MessageTemplate,
    OptionReference,
    format_number,
    get_message_parts,
    render_message,
    tr,
    truncate_name,
)
from ...engine.datasets import (
    LEGACY_ENCODINGS,
    READING_OPTIONS,
    ColumnRole,
    Dataset,
    DatasetRequirements,
    Preview,
    ReadOptions,
)
from ...engine.svm import TargetType
from ...engine.training import Settings
from ..pages.data.error_prompt import ErrorPrompt, resolve_column_names, with_suggested_option
from ..services import READ_QUEUE, LatestTaskRunner, theme
from ..widgets import (
    ColumnField,
    ElidedLabel,
    Legend,
    NameField,
    SegmentedControl,
    create_button,
    create_card,
    create_container,
    create_field,
    create_hbox,
    create_label,
    create_scroll_area,
    create_vbox,
    format_option_as_control,
)
from .column_table import ColumnTable, with_column_role

_MAX_LISTED_CLASSES = 20
_MAX_NOTE_LINES = 5
_MAX_LABEL_BUTTONS = 4
#: A width at which no note wraps.
_UNWRAPPED_WIDTH = 100_000
_ENCODINGS = ("utf-8", "utf-16", *LEGACY_ENCODINGS, "cp1250", "cp949", "mac-roman")
_AUTO_SVM_TYPE = Settings().svm
#: The default SVM type for each target type.
_DEFAULT_SVM_TYPES = {TargetType.CLASSES: "c-svc", TargetType.CONTINUOUS: "epsilon-svr", TargetType.NONE: "one-class"}
#: Options that are set from a column's menu, and therefore need no field.
_COLUMN_MENU_OPTIONS = ("ignore", "keep", "categorical", "group", "unlabelled")


class ImportDialog(QDialog):
    """Previews the file at `path`, and reloads it in the background whenever an option changes."""

    #: Emitted with the read options, the dataset, whether to start training, and the value of the option `svm`.
    data_accepted = Signal(object, object, bool, str)

    def __init__(self, parent: QWidget, path: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle(path.name)
        self.resize(
            min(round(940 * theme.get_zoom()), parent.width() - 40),
            min(round(660 * theme.get_zoom()), parent.height() - 20),
        )
        self.read_options = ReadOptions(str(path))
        self.svm = _AUTO_SVM_TYPE
        self.dataset: Dataset | None = None
        self._preview_runner: LatestTaskRunner[Preview] = LatestTaskRunner(
            self, READ_QUEUE, self._handle_preview_loaded
        )
        target_type_labels = {
            TargetType.CLASSES: tr("Classification"),
            TargetType.CONTINUOUS: tr("Regression"),
            TargetType.NONE: tr("Outlier detection"),
        }
        self.target_type_selector = SegmentedControl(target_type_labels)
        self.column_table = ColumnTable()
        self.size_label = create_label(variant="quiet")
        self.class_legend = Legend()
        self.notes_label = create_label(variant="quiet", word_wrap=True)
        self.error_prompt = ErrorPrompt({*READING_OPTIONS, "svm"}, 4)
        self.fields = {
            name: create_field(option) for name, option in READING_OPTIONS.items() if name not in _COLUMN_MENU_OPTIONS
        }
        self.options_button = create_button(tr("How the file is read"), self._update_options_visibility)
        self.options_button.setCheckable(True)
        self.train_button = create_button(tr("Train"), partial(self._accept_data, True), primary=True)
        self.settings_button = create_button(tr("Change the settings first"), partial(self._accept_data, False))
        self.train_button.setDefault(True)
        self._build_layout()
        self.column_table.setFocus()

        self.target_type_selector.value_selected.connect(
            lambda target_type: self._set_option("svm", _DEFAULT_SVM_TYPES[target_type])
        )
        self.error_prompt.option_selected.connect(self._set_option)
        self.column_table.role_selected.connect(self._set_column_role)
        self.column_table.type_selected.connect(self._set_column_type)
        self.finished.connect(self.deleteLater)
        self._request_preview(self.read_options)

    def _build_layout(self) -> None:
        forms = [QFormLayout(verticalSpacing=4, horizontalSpacing=8) for _ in range(3)]
        self._forms = {name: forms[index % len(forms)] for index, name in enumerate(self.fields)}
        for name, form in self._forms.items():
            form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
            self.fields[name].add_to_form(form)
            self.fields[name].edited.connect(partial(self._handle_field_edited, name))
        self._options_panel = create_container(create_hbox(*((form, 1) for form in forms), spacing=20))
        self._options_panel.hide()
        self._notes_area = create_scroll_area(create_container(create_vbox(self.notes_label, None)))
        self._hint_label = ElidedLabel("quiet")
        header_row = create_hbox(
            create_label(tr("What should the SVM learn?"), "heading"),
            self.target_type_selector,
            None,
            self.size_label,
            spacing=12,
        )
        buttons = create_hbox(
            self.options_button,
            None,
            create_button(tr("Cancel"), self.reject),
            self.settings_button,
            self.train_button,
            spacing=8,
        )
        footer_items = self.class_legend, self.error_prompt, self._notes_area, self._options_panel, buttons
        self.setLayout(
            create_vbox(
                header_row,
                self._hint_label,
                (create_card(create_vbox(self.column_table, margin=5)), 1),
                *footer_items,
                margin=16,
                spacing=8,
            )
        )

    def _update_options_visibility(self) -> None:
        self._options_panel.setVisible(self.options_button.isChecked())

    def _handle_field_edited(self, name: str) -> None:
        self._change_read_options(replace(self.read_options, **{name: self.fields[name].get_value()}))

    def _set_option(self, option: str, value: Any) -> None:
        if option == "svm":
            self.svm = value
            is_unlabelled = self.read_options.unlabelled and value == _DEFAULT_SVM_TYPES[TargetType.NONE]
            self._request_preview(replace(self.read_options, unlabelled=is_unlabelled))
        else:
            self._change_read_options(with_suggested_option(self.read_options, option, value))

    def _change_read_options(self, read_options: ReadOptions) -> None:
        if any(
            getattr(read_options, name) != getattr(self.read_options, name) for name in ("header", "sheet", "encoding")
        ):
            # These options change the column names, so reset every option that refers to a column.
            read_options = replace(read_options, label_column=None, group=None, ignore=(), keep=(), categorical=())
        self._request_preview(
            replace(read_options, unlabelled=read_options.unlabelled and read_options.label_column is None)
        )

    def _set_column_role(self, name: str, role: ColumnRole) -> None:
        preview = self.column_table.preview
        read_options = with_column_role(self.read_options, preview, name, role)
        label_index = preview.label_index
        if label_index is not None and preview.references[label_index] != name and role != ColumnRole.LABEL:
            # Pin the label column, so that changing another column does not change which one is inferred.
            read_options = replace(read_options, label_column=preview.references[label_index])
        elif role != ColumnRole.LABEL and label_index is not None and self.svm == _DEFAULT_SVM_TYPES[TargetType.NONE]:
            read_options = replace(read_options, unlabelled=True)
        self._request_preview(read_options)

    def _set_column_type(self, name: str, is_categorical: bool) -> None:
        preview = self.column_table.preview
        others = tuple(other for other in self.read_options.categorical if other != name)
        read_options = replace(self.read_options, categorical=(*others, name) if is_categorical else others)
        if preview.label_index is not None:
            read_options = replace(read_options, label_column=preview.references[preview.label_index])
        if name == read_options.label_column:
            self.svm = _DEFAULT_SVM_TYPES[TargetType.CLASSES if is_categorical else TargetType.CONTINUOUS]
        self._request_preview(read_options)

    def _request_preview(self, read_options: ReadOptions) -> None:
        self.read_options = read_options
        self.dataset = None
        self.size_label.setText(tr("Reading…"))
        self.train_button.setEnabled(False)
        self.settings_button.setEnabled(False)
        self._preview_runner.submit_task(
            object(), partial(_load_preview, read_options, Settings(svm=self.svm).dataset_requirements)
        )

    def _handle_preview_loaded(self, preview: Preview) -> None:
        dataset = preview.dataset
        self.dataset = dataset
        self.column_table.show_preview(preview)
        is_asking_label = bool(preview.label_candidates)
        hint = tr("Click a column to choose its role and its type.")
        self._hint_label.setText(tr("Click the label column.") if is_asking_label else hint)
        self._hint_label.setVisible(bool(preview.references and preview.columns))
        self.target_type_selector.set_value(
            Settings(svm=self.svm).dataset_requirements.target_type or (dataset.schema.target_type if dataset else None)
        )
        self.size_label.setText(dataset.encoder.describe_size(len(dataset)) if dataset else "")
        self.class_legend.show_entries(_build_target_legend(dataset) if dataset else [])
        self.error_prompt.show_error(
            preview.error and resolve_column_names(_shorten_question(preview.error), preview.references)
        )
        self._show_notes(preview)
        for widget in self.class_legend, self._notes_area:
            widget.setVisible(dataset is not None)
        for button in self.train_button, self.settings_button:
            button.setEnabled(dataset is not None)
        self._populate_fields(preview)

    def _show_notes(self, preview: Preview) -> None:
        messages = preview.dataset.notes if preview.dataset else ()
        notes = [
            render_message(resolve_column_names(message, preview.references), format_option_as_control)
            for message in messages
        ]
        self.notes_label.setText("\n".join(notes))
        # Measure the line height, since Chinese lines are taller than the font metrics report.
        line_height = self.notes_label.heightForWidth(_UNWRAPPED_WIDTH) // max(1, len(notes))
        text_height = self.notes_label.heightForWidth(self.column_table.width()) + line_height // 2
        self._notes_area.setFixedHeight(max(0, min(_MAX_NOTE_LINES * line_height, text_height)))

    def _populate_fields(self, preview: Preview) -> None:
        read_options = self.read_options
        columns = preview.references
        if columns and preview.label_index is not None and preview.label_index < len(columns):
            read_options = replace(read_options, label_column=columns[preview.label_index])
        for name, field in self.fields.items():
            if isinstance(field, ColumnField):
                field.set_items(columns)
            elif isinstance(field, NameField):
                field.set_items(preview.sheet_names if name == "sheet" else _ENCODINGS)
            if isinstance(field, ColumnField) or name == "header":
                field.setEnabled(bool(columns) or preview.dataset is None)
            field.set_value(getattr(read_options, name))
        may_be_chess = read_options.plain or not preview.dataset or bool(preview.dataset.encoder.endgame)
        visibility = {
            "sheet": len(preview.sheet_names) > 1,
            "shift_indices": read_options.test is not None,
            "plain": may_be_chess,
        }
        for name, is_visible in visibility.items():
            self._forms[name].setRowVisible(self.fields[name], is_visible)
        if visibility["sheet"] or (preview.error and not self.error_prompt.buttons):
            self.options_button.setChecked(True)
            self._update_options_visibility()

    def _accept_data(self, should_train: bool) -> None:
        self.accept()
        self.data_accepted.emit(self.read_options, self.dataset, should_train, self.svm)


def _shorten_question(message: Message) -> Message:
    """Truncate the label candidates in `message` to `_MAX_LABEL_BUTTONS`, since clicking a column also selects it."""
    parts = get_message_parts(message)
    indices = [
        index for index, part in enumerate(parts) if isinstance(part, OptionReference) and part.option == "label_column"
    ]
    if len(indices) <= _MAX_LABEL_BUTTONS:
        return message
    return MessageTemplate((*parts[: indices[_MAX_LABEL_BUTTONS - 1] + 1], " …"))


def _load_preview(read_options: ReadOptions, requirements: DatasetRequirements) -> Preview:
    from ...engine.datasets import preview_file  # The readers are loaded off the GUI thread.

    return preview_file(read_options, requirements)


def _build_target_legend(dataset: Dataset) -> list[tuple[int | None, str]]:
    """Return legend entries that summarize the target: its class counts or its range."""
    name = truncate_name(dataset.schema.label_name, 40)
    target_type = dataset.schema.target_type
    if target_type == TargetType.NONE:
        return [(None, tr("There is no label: the SVM will rank the rows by how unusual they are."))]
    if target_type == TargetType.CONTINUOUS:
        low, high = (format_number(value, 4) for value in (dataset.labels.min(), dataset.labels.max()))
        return [(None, tr("“{name}” runs from {low} to {high}.").format(name=name, low=low, high=high))]
    counts = list(dataset.count_classes().items())
    class_entries = (
        (index, f"{truncate_name(class_name)} ({count:,})")
        for index, (class_name, count) in enumerate(counts[:_MAX_LISTED_CLASSES])
    )
    return [(None, f"{name}:"), *class_entries]
