"""The settings form of the next search: its data, and its groups of fields. Only applicable fields are shown."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from ....engine.common import Option, SettingsError, UserError, render_message, tr, truncate_name
from ....engine.datasets import ENDGAME_TRAIN_SIZE, Dataset, DatasetRequirements, ReadOptions
from ....engine.endgames import ENDGAMES
from ....engine.reporting import get_class_display_names
from ....engine.training import (
    AUTOMATIC,
    ERROR_DRIVEN_SAMPLING,
    LEAVE_ONE_OUT,
    PRESETS,
    RANDOM_SAMPLING,
    OptionContext,
    Run,
    Settings,
    find_preset_name,
    get_all_options,
    get_hyperparameters,
    get_model_dependent_option_names,
    get_preset_title,
    get_training_options,
)
from ...services import READ_QUEUE
from ...widgets import (
    ChoiceField,
    ClassWeightsField,
    FeatureSetField,
    NameField,
    OptionField,
    RangeField,
    ValueComboBox,
    create_field,
    create_hbox,
    create_label,
    create_vbox,
    format_option_as_control,
)

#: The threshold bar below the result tabs sets these on a trained model, so they have no fields.
DECISION_RULE_OPTIONS = ("positive", "threshold")
_DATA_OPTIONS = ("target", "features", "train_size", "split", "sampling", "scale", "seed")
_MODEL_OPTIONS = ("svm", "normal", "kernel", "degree", "coef0", "multiclass", "class_weights")
_SEARCH_OPTIONS = ("folds", "metric", "refine")
#: Options in no group are advanced, and so are these for a built-in endgame. An advanced option is shown if it is set.
_ADVANCED_ENDGAME_OPTIONS = ("svm", "class_weights", "metric", "sampling")


class SettingsFieldPanel(QWidget):
    """A field for each training option, in groups."""

    #: Emitted with the name of the option that the user edited.
    option_edited = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.data_combo = ValueComboBox({}, shrinkable=True)
        self.fields = {
            name: _create_option_field(option)
            for name, option in get_training_options().items()
            if name not in DECISION_RULE_OPTIONS
        }
        self.show_all_check_box = QCheckBox(tr("Show every setting"))
        hyperparameter_names = [hyperparameter.name for hyperparameter in get_hyperparameters()]
        self._advanced_options = [
            name
            for name in self.fields
            if name not in (*_DATA_OPTIONS, *_MODEL_OPTIONS, *hyperparameter_names, *_SEARCH_OPTIONS)
        ]
        #: Advanced options that have been shown. They stay visible when they are reset to their defaults.
        self._revealed_options: set[str] = set()
        self._forms: dict[str, QFormLayout] = {}
        data_form = self._create_form_layout(_DATA_OPTIONS)
        model_form = self._create_form_layout(_MODEL_OPTIONS)
        range_form = self._create_form_layout(hyperparameter_names)
        search_form = self._create_form_layout(_SEARCH_OPTIONS)
        advanced_form = self._create_form_layout(self._advanced_options)
        data_form.insertRow(0, tr("Data"), self.data_combo)
        self._data_form = data_form
        top_row = create_hbox(
            *(
                (create_vbox(create_label(title, "heading"), form, None), 1)
                for title, form in ((tr("Training data"), data_form), (tr("Model"), model_form))
            ),
            spacing=24,
        )
        bottom_row = create_hbox((create_vbox(search_form, None), 1), (create_vbox(advanced_form, None), 1), spacing=24)
        self.setLayout(
            create_vbox(
                top_row,
                create_label(tr("Search"), "heading"),
                range_form,
                bottom_row,
                self.show_all_check_box,
                (create_vbox(None), 1),
                spacing=8,
            )
        )

    def set_values(self, values: Mapping[str, Any]) -> None:
        """Fill each field from `values`, by option name."""
        self._revealed_options.clear()
        for name, field in self.fields.items():
            field.set_value(values[name])

    def set_classes(self, dataset: Dataset | None, normal_class: str | None) -> None:
        """List the classes of `dataset` in the fields that name one, and select `normal_class`."""
        class_names = tuple(dataset.count_classes()) if dataset else ()
        normal_field = self.fields["normal"]
        weights_field = self.fields["class_weights"]
        assert isinstance(normal_field, NameField)
        assert isinstance(weights_field, ClassWeightsField)
        normal_field.set_items(
            list(class_names) if normal_class is None or normal_class in class_names else [*class_names, normal_class]
        )
        normal_field.set_value(normal_class)
        weights_field.set_classes(
            class_names, get_class_display_names(dataset.schema) if dataset and class_names else ()
        )

    def update_visibility(self, context: OptionContext, values: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
        """Show the fields that apply in `context`. Advanced ones are hidden until `values` differs from `defaults`."""
        advanced_names = list(self._advanced_options)
        if context.is_builtin:
            advanced_names += _ADVANCED_ENDGAME_OPTIONS
        self._revealed_options |= {
            name for name in advanced_names if name in defaults and values[name] != defaults[name]
        }
        if context.is_leave_one_out:
            self._revealed_options.add("loo_winner")
        for name, field in self.fields.items():
            is_revealed = (
                name not in advanced_names or name in self._revealed_options or self.show_all_check_box.isChecked()
            )
            # In-memory data cannot be reloaded for another SVM type or split.
            is_fixed = name in ("svm", "split") and not values["data"]
            self._forms[name].setRowVisible(field, is_revealed and not is_fixed and field.option.is_applicable(context))
        features_field = self.fields["features"]
        endgame = context.encoder.endgame
        assert isinstance(features_field, FeatureSetField)
        features_field.update_summary(ENDGAMES.get(values["data"].lower(), endgame))
        for widget in (self.data_combo, features_field.summary_label):
            self._data_form.setRowVisible(widget, bool(endgame))

    def _create_form_layout(self, names: Sequence[str]) -> QFormLayout:
        form = QFormLayout(verticalSpacing=5, horizontalSpacing=10)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name in filter(self.fields.__contains__, names):
            self._forms[name] = form
            self.fields[name].add_to_form(form)
            self.fields[name].edited.connect(partial(self.option_edited.emit, name))
        return form


def _create_option_field(option: Option) -> OptionField:
    if option.name == "features":
        return FeatureSetField(option)
    if option.name != "loo_winner":
        return create_field(option)
    # One control offers both uses of leave-one-out.
    return ChoiceField(option, {False: tr("no"), True: tr("the winner"), LEAVE_ONE_OUT: tr("every cell (slow)")})


_OPEN_FILE_ITEM = object()


class SettingsForm(QWidget):
    """Edits the `Settings` of the next search. Its fields are built on first use, since they are rarely shown."""

    open_requested = Signal()
    settings_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        #: The previewed or stored dataset, and the requirements that it was loaded with.
        self._dataset: Dataset | None = None
        self._dataset_requirements = DatasetRequirements()
        #: The settings that were last loaded. They supply the options that have no field.
        self._settings = Settings()
        self._field_panel: SettingsFieldPanel | None = None
        self.error_label = create_label(variant="hint", word_wrap=True)
        self._layout = create_vbox(self.error_label)
        self.setLayout(self._layout)
        presets: dict[str | None, str] = {
            None: tr("My own settings"),
            **{name: get_preset_title(name) for name in PRESETS},
        }
        #: The tab places this outside the form, so that it is visible while the form is collapsed.
        self.preset_combo = ValueComboBox(presets, tr("Fills the form with named settings."), shrinkable=True)
        self.preset_combo.view().setMinimumWidth(self.preset_combo.view().sizeHintForColumn(0) + 16)
        self.preset_combo.value_selected.connect(self._handle_preset_selected)

    @property
    def field_panel(self) -> SettingsFieldPanel:
        """The panel of fields, which is built on first access."""
        return self._field_panel or self._build_field_panel()

    def _build_field_panel(self) -> SettingsFieldPanel:
        self._field_panel = panel = SettingsFieldPanel()
        panel.option_edited.connect(self._handle_field_edited)
        panel.show_all_check_box.toggled.connect(self._handle_edited)
        panel.data_combo.value_selected.connect(self._handle_data_selected)
        self._layout.addWidget(panel, 1)
        panel.show()
        self.set_settings(self._settings, self._dataset)
        return panel

    @property
    def fields(self) -> dict[str, OptionField]:
        """The fields by option name."""
        return self.field_panel.fields

    @property
    def read_options(self) -> ReadOptions:
        """The options for reading the form's data source."""
        return self._settings.read_options

    def get_settings(self) -> Settings:
        """Return the settings, with defaults for inapplicable options. Raise SettingsError if they are invalid."""
        values = self._get_values()
        context = OptionContext.from_options(values, self._dataset)
        inapplicable_defaults = {
            name: option.default for name, option in get_all_options().items() if not option.is_applicable(context)
        }
        return Settings.from_dict(values | inapplicable_defaults | {"folds": values["folds"]})

    def get_dataset(self) -> Dataset | None:
        """Return the dataset to train on, or None if it must be loaded for the form's current requirements."""
        return (
            self._dataset if self._get_requirements() == self._dataset_requirements or not self._settings.data else None
        )

    def set_settings(self, settings: Settings, dataset: Dataset | None = None) -> None:
        """Fill the form from `settings`. `dataset` is their data, if it is already loaded."""
        self._settings = settings.with_explicit_defaults()
        self._dataset = dataset
        self._dataset_requirements = self._settings.dataset_requirements
        if self._field_panel:
            values = self._settings.to_dict()
            if settings.folds == LEAVE_ONE_OUT:
                values |= {"folds": Settings.folds, "loo_winner": LEAVE_ONE_OUT}
            self._populate_data_combo()
            self.field_panel.set_classes(dataset, settings.normal)
            self.field_panel.set_values(values)
        self._handle_edited()

    def set_data_file(self, read_options: ReadOptions, dataset: Dataset, svm: str = AUTOMATIC) -> None:
        """Switch to another file and reset the settings, so that those for other data are not silently inherited."""
        self.set_settings(_replace_data_source(Settings(svm=svm, jobs=self._get_job_count()), read_options), dataset)

    def copy_decision_rule(self, run: Run) -> None:
        """Copy the positive class and threshold of `run`, which have no fields."""
        self._settings = replace(
            self._settings, **{name: getattr(run.settings, name) for name in DECISION_RULE_OPTIONS}
        )

    def format_summary(self) -> str:
        """Return a one-line summary of the settings, or the error message if they are invalid."""
        try:
            settings = self.get_settings().resolve_for_dataset(self._dataset)
        except SettingsError as error:
            return render_message(error.message, format_option_as_control)
        dataset = self._dataset
        kernel_name = get_all_options()["kernel"].value_type.format_value(settings.kernel)
        if settings.data.lower() in ENDGAMES:
            size_template = (
                tr("up to {count:,} positions")
                if settings.sampling == ERROR_DRIVEN_SAMPLING
                else tr("{count:,} positions")
            )
            parts = [size_template.format(count=settings.train_size or ENDGAME_TRAIN_SIZE)]
        else:
            parts = []
            if settings.data:
                parts.append(truncate_name(dataset.name if dataset else Path(settings.data).name, 24))
            if settings.train_size:
                parts.append(tr("{count:,} rows").format(count=settings.train_size))
        if settings.sampling != RANDOM_SAMPLING:
            parts.append(
                tr("active learning on errors") if settings.sampling == ERROR_DRIVEN_SAMPLING else tr("active learning")
            )
        if settings.task_type is not Settings().task_type:
            parts.append(tr(settings.task_type.display_name))
        parts.append(
            tr("all kernels") if len(settings.build_kernels()) > 1 else tr("{name} kernel").format(name=kernel_name)
        )
        is_leave_one_out = settings.folds == LEAVE_ONE_OUT
        has_few_rows = dataset and not is_leave_one_out and len(dataset) < 2 * int(settings.folds)
        folds_template = tr("up to {count} folds") if has_few_rows else tr("{count} folds")
        return " · ".join(
            [*parts, tr("Leave-one-out") if is_leave_one_out else folds_template.format(count=settings.folds)]
        )

    def showEvent(self, event: QShowEvent) -> None:
        self.field_panel.show()
        self._reload_dataset()

    def _get_values(self) -> dict[str, Any]:
        """Return each option's value. Raise SettingsError if an applicable field is invalid."""
        values = self._settings.to_dict()
        if self._field_panel:
            range_fields = {name: field for name, field in self.fields.items() if isinstance(field, RangeField)}
            values |= {name: field.get_value() for name, field in self.fields.items() if name not in range_fields}
            context = OptionContext.from_options(values, self._dataset)
            values |= {
                name: field.get_value() for name, field in range_fields.items() if field.option.is_applicable(context)
            }
        if values["loo_winner"] == LEAVE_ONE_OUT:
            values |= {"folds": LEAVE_ONE_OUT, "loo_winner": False}
        return values

    def _get_job_count(self) -> int | None:
        jobs: int | None = self.fields["jobs"].get_value() if self._field_panel else self._settings.jobs
        return jobs

    def _get_requirements(self) -> DatasetRequirements:
        if self._field_panel:
            return replace(self._settings, target=self.fields["target"].get_value()).dataset_requirements
        return self._settings.dataset_requirements

    def _populate_data_combo(self) -> None:
        read_options = self._settings.read_options
        items: dict[object, str] = {ReadOptions("krk"): tr("rook ending"), ReadOptions("kpk"): tr("pawn ending")}
        items.setdefault(read_options, Path(read_options.data).name or tr("an array"))
        self.field_panel.data_combo.set_items(items | {_OPEN_FILE_ITEM: tr("Open a file…")})
        self.field_panel.data_combo.set_value(read_options)

    def _handle_edited(self) -> None:
        """Update the fields' visibility, the validation error and the matching preset."""
        preset = None
        error_text = ""
        is_chess = not self._dataset or bool(self._dataset.encoder.endgame)
        try:
            if self._field_panel:
                self._update_fields()
            settings = self.get_settings()
            preset = find_preset_name(settings) if is_chess else None
        except SettingsError as error:
            error_text = render_message(error.message, format_option_as_control)
        self.preset_combo.set_value(preset)
        metrics = self.preset_combo.fontMetrics()
        self.preset_combo.setFixedWidth(
            metrics.horizontalAdvance(self.preset_combo.currentText()) + 3 * metrics.height()
        )
        self.preset_combo.setVisible(is_chess)
        self._show_error(error_text)
        self.settings_changed.emit()

    def _update_fields(self) -> None:
        values = self._get_values()
        dataset = self._dataset
        context = OptionContext.from_options(values, dataset)
        self.field_panel.update_visibility(context, values, _get_default_values())
        default_ranges = context.task_type.get_base_ranges(context.kernels[0])
        for hyperparameter, default_range in default_ranges.items():
            if isinstance(field := self.fields[hyperparameter.name], RangeField):
                field.set_default_range(default_range)

    def _show_error(self, error_text: str) -> None:
        self.error_label.setText(error_text)
        self.error_label.setVisible(bool(error_text))

    def _handle_field_edited(self, name: str) -> None:
        if name in ("kernel", "svm"):
            self._apply_model_defaults()
        self._handle_edited()
        if name in ("svm", "target"):
            self._reload_dataset()

    def _handle_preset_selected(self, name: str | None) -> None:
        if name:
            self.set_settings(replace(PRESETS[name], jobs=self._get_job_count()))
            self._reload_dataset()

    def _handle_data_selected(self, item: object) -> None:
        if not isinstance(item, ReadOptions):
            self.field_panel.data_combo.set_value(self._settings.read_options)
            self.open_requested.emit()
        elif item != self._settings.read_options:
            self._settings = _replace_data_source(self._settings, item)
            self._dataset = None
            self._populate_data_combo()
            self._handle_edited()
            self._reload_dataset()

    def _apply_model_defaults(self) -> None:
        """Apply the default grid and constants of the newly selected kernel or SVM type."""
        previous = self._settings
        for name in get_model_dependent_option_names():
            with suppress(SettingsError):
                previous = Settings.from_dict(previous.to_dict() | {name: self.fields[name].get_value()})
        self._settings = previous.with_options(
            **{name: self.fields[name].get_value() for name in ("kernel", "svm")}
        ).with_explicit_defaults()
        for name in get_model_dependent_option_names():
            self.fields[name].set_value(self._settings.to_dict()[name])

    def _reload_dataset(self) -> None:
        """Load the dataset for the current requirements, since its classes determine which fields apply."""
        read_options = self.read_options
        requirements = self._get_requirements()

        def read_dataset() -> Dataset:
            from ....engine.datasets import load_dataset

            return load_dataset(read_options, requirements)

        if self.isVisible() and read_options.data and not self.get_dataset():
            handle_result = partial(self._handle_dataset_loaded, read_options, requirements)
            READ_QUEUE.submit_task(self, read_dataset, handle_result, handle_result)

    def _handle_dataset_loaded(
        self, read_options: ReadOptions, requirements: DatasetRequirements, result: Dataset | Exception
    ) -> None:
        """Apply a loaded dataset or its error, unless the form has changed since the request."""
        if (read_options, requirements) != (self.read_options, self._get_requirements()):
            return
        if isinstance(result, UserError):
            self._show_error(render_message(result.message, format_option_as_control))
        elif isinstance(result, Exception):
            raise result
        else:
            self._dataset = result
            self._dataset_requirements = requirements
            self.field_panel.set_classes(result, self.fields["normal"].get_value())
            self._handle_edited()


@cache
def _get_default_values() -> dict[str, Any]:
    return Settings().with_explicit_defaults().to_dict()


def _replace_data_source(settings: Settings, read_options: ReadOptions) -> Settings:
    """Return `settings` with `read_options`, resetting the options that refer to the previous data's classes."""
    return replace(
        settings, **vars(read_options), **{name: get_all_options()[name].default for name in DECISION_RULE_OPTIONS}
    )
