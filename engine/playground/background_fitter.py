"""Fitting of a changing scene on a background thread, so that the caller never blocks."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from ..common import FitError, tr
from ..parallel import WorkerPool
from .fitting import SceneFit, SceneModel, describe_missing_input, evaluate_model, fit_scene
from .geometry import DecisionGeometry, Embedding3D, PlotExtent, compute_decision_geometry, compute_embedding
from .scene import Scene

#: Grid samples per side while the scene is changing.
_PREVIEW_RESOLUTION = 64
#: Grid samples per side once no request has arrived for `_DEBOUNCE_SECONDS`.
_FULL_RESOLUTION = 150
_DEBOUNCE_SECONDS = 0.12
#: A superseded fit is aborted once it has run for this long.
_STALE_FIT_TIMEOUT_SECONDS = 0.3
#: The timeout of a fit that must first start its worker process.
_STARTUP_FIT_TIMEOUT_SECONDS = 0.9


@dataclass(frozen=True)
class FitRequest:
    """A scene to fit, and the view of it to compute."""

    scene: Scene
    extent: PlotExtent
    #: With three classes, the binary classifier to draw. None draws the multi-class model.
    subproblem_index: int | None = None
    #: Whether to compute the 3D embedding too.
    is_3d: bool = False
    #: The model to draw. With None, the scene is fitted.
    model: SceneModel | None = None


@dataclass(frozen=True, eq=False)
class FitResponse:
    """The result of `request`: a fit with its geometry, or a translated `error_message`."""

    request: FitRequest
    fit: SceneFit | None = None
    geometry: DecisionGeometry | None = None
    embedding: Embedding3D | None = None
    error_message: str = ""


class _RequestSuperseded(Exception):
    """A slow fit was aborted in favour of a newer request."""


class BackgroundFitter:
    """Processes the latest request, and skips those that were superseded while it was busy.

    Fits run on a thread until one has to be aborted. Later fits run in a process, which can be killed cheaply.
    """

    def __init__(self, on_response: Callable[[FitResponse], object], on_error: Callable[[Exception], object]) -> None:
        """Start the fitter's thread, on which `on_response` and `on_error` are called."""
        self._on_response = on_response
        self._on_error = on_error
        self._latest_request: FitRequest | None = None
        self._completed_request: FitRequest | None = None
        self._wake_event = threading.Event()
        self._close_event = threading.Event()
        self._cached_fit: SceneFit | None = None
        #: The last request computed at full resolution, without its model, and that model's offset.
        self._full_resolution_key: tuple[FitRequest, float] | None = None
        self._pool: WorkerPool | None = None
        #: Whether a fit has been aborted, after which fits run in a process.
        self._use_process = False
        threading.Thread(target=self._process_requests, name="playground", daemon=True).start()

    @property
    def is_idle(self) -> bool:
        """Whether the latest request has been processed."""
        return self._completed_request is self._latest_request

    def submit_request(self, request: FitRequest) -> None:
        """Replace any pending request with `request`."""
        self._latest_request = request
        self._wake_event.set()

    def close(self) -> None:
        """Stop the thread and abort any running fit."""
        self._close_event.set()
        self._wake_event.set()

    def _process_requests(self) -> None:
        while self._wake_event.wait() and not self._close_event.is_set():
            self._wake_event.clear()
            request = self._latest_request
            try:
                if request and request is not self._completed_request:
                    self._process_request(request)
            except _RequestSuperseded:
                self._terminate_pool()
                self._use_process = True
            except Exception as error:
                if not self._close_event.is_set():
                    self._on_error(error)
            self._completed_request = request
        self._terminate_pool()

    def _process_request(self, request: FitRequest) -> None:
        if missing_input := describe_missing_input(request.scene):
            self._on_response(FitResponse(request, error_message=tr(missing_input)))
            return
        try:
            fit = evaluate_model(request.scene, request.model) if request.model else self._fit_scene(request)
        except FitError as error:
            message = tr("The fit failed: {reason}.").format(reason=tr(str(error)))
            self._on_response(FitResponse(request, error_message=message))
            return
        embedding = compute_embedding(fit) if request.is_3d else None
        compute_geometry = partial(compute_decision_geometry, fit, request.extent, request.subproblem_index)
        key = (replace(request, model=None), fit.model.offset)
        # When a scene's run replaces its fit, a preview between two full-resolution results would flicker.
        if key != self._full_resolution_key:
            self._full_resolution_key = None
            self._on_response(FitResponse(request, fit, compute_geometry(_PREVIEW_RESOLUTION), embedding))
            if self._wake_event.wait(_DEBOUNCE_SECONDS):
                return
        self._on_response(FitResponse(request, fit, compute_geometry(_FULL_RESOLUTION), embedding))
        self._full_resolution_key = key

    def _fit_scene(self, request: FitRequest) -> SceneFit:
        """Fit `request.scene`, or return its cached fit. Raises FitError or _RequestSuperseded."""
        if self._cached_fit and self._cached_fit.scene == request.scene:
            return self._cached_fit
        starts_process = self._use_process and not self._pool
        timeout = _STARTUP_FIT_TIMEOUT_SECONDS if starts_process else _STALE_FIT_TIMEOUT_SECONDS
        deadline = time.monotonic() + timeout
        self._pool = self._pool or WorkerPool(1, self._close_event)
        steps = self._pool.map_items(fit_scene, [request.scene], 0, math.inf if self._use_process else 0)
        try:
            while True:
                next(steps)
                latest = self._latest_request
                is_superseded = latest and (latest.scene != request.scene or latest.model)
                if is_superseded and time.monotonic() > deadline:
                    raise _RequestSuperseded
        except StopIteration as stop_iteration:
            fit: SceneFit = stop_iteration.value[0]
            self._cached_fit = fit
            return fit

    def _terminate_pool(self) -> None:
        if self._pool:
            self._pool.__exit__()
        self._pool = None
