"""The `notices` server. A generated server.py makes one, and adds the routes of its host."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext, suppress
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server

import tellwire
from tellwire.core.extension.ambient import running_as
from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import TellwireError
from tellwire.core.model.plugin import Plugin
from tellwire.core.operations import roster
from tellwire.core.rules.redaction import redact
from tellwire.core.store import faults
from tellwire.core.store.ledger import Ledger
from tellwire.serve import instructions
from tellwire.serve.author_tools import author_tools
from tellwire.serve.callers import Callers, Identify
from tellwire.serve.exchange import Context, Exchange, exchange_of
from tellwire.serve.inbox import RESOURCE, Inbox
from tellwire.serve.notice_tools import NoticeTools
from tellwire.serve.results import Result
from tellwire.serve.subscriptions import Subscriptions
from tellwire.serve.tool import Tool

_MOST_TOOLS_AT_ONCE = 64


class NoticeServer:
    """As made, it can post and run the author's tools, but has no channel to deliver on."""

    def __init__(
        self,
        plugin: Plugin,
        host: str,
        *,
        identify: Identify | None = None,
        hooks_know_callers: bool = False,
        workspace: str | None = None,
        added_arguments: Collection[str] = (),
    ) -> None:
        self.plugin = plugin
        self.callers = Callers(host, workspace, identify, hooks_know_callers)
        self.mcp: Server[Any] = Server(
            plugin.server,
            version=tellwire.__version__,
            instructions=instructions.POSTING[plugin.state],
            lifespan=self._lifespan,
            get_tool_input_schema=self._input_schema,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_prompts=_list_prompts,
        )
        self.mcp.add_request_handler("logging/setLevel", types.SetLevelRequestParams, _set_level)
        self._added_arguments = added_arguments
        self.shared_ledger = Ledger(plugin)
        self._inbox: Inbox | None = None
        self._subscriptions: Subscriptions | None = None
        self._tools: dict[str, Tool] = {}
        # Threads of their own, so that slow tools cannot hold up the ledger's work.
        self._tool_threads = anyio.CapacityLimiter(_MOST_TOOLS_AT_ONCE)
        self._add(NoticeTools(plugin.shown_ceiling).for_posting())

    def add_inbox(
        self,
        ceiling: str,
        *,
        pictures: bool = True,
        hooks_follow: bool = False,
        may_drop_text: bool = False,
    ) -> None:
        """The block on tool results, and the tools that read and answer notices."""
        self._inbox = Inbox(ceiling, pictures, hooks_follow, may_drop_text)
        tools = NoticeTools(ceiling)
        self._add([*tools.for_posting(), *tools.for_reading()])
        self.mcp.instructions = f"{instructions.READING}\n{self.mcp.instructions}"

    def add_inbox_resource(self) -> None:
        add = self.mcp.add_request_handler
        add("resources/list", types.PaginatedRequestParams, _list_resources)
        add("resources/templates/list", types.PaginatedRequestParams, _list_templates)
        add("resources/read", types.ReadResourceRequestParams, self._read_resource)

    def add_subscriptions(self, ceiling: str) -> None:
        self._subscriptions = routes = Subscriptions(self.shared_ledger, self.callers, ceiling)
        add = self.mcp.add_request_handler
        add("resources/subscribe", types.SubscribeRequestParams, routes.subscribe)
        add("resources/unsubscribe", types.UnsubscribeRequestParams, routes.unsubscribe)
        add("subscriptions/listen", types.SubscriptionsListenRequestParams, routes.listen)

    def ledger(self) -> AbstractContextManager[Ledger]:
        """The ledger for one request. With the state `none`, it lasts no longer."""
        shared = self.shared_ledger
        # The files that a block names must outlast its request.
        is_own = self.plugin.state == "none"
        return Ledger(self.plugin, lent_files=shared.files) if is_own else nullcontext(shared)

    def _add(self, tools: Iterable[Tool]) -> None:
        self._tools |= {tool.name: tool for tool in tools}

    def _add_author_tools(self, path: str) -> None:
        try:
            found = list(author_tools(path))
        except TellwireError as error:
            self._log("loading the extension", error)
            return
        for tool in found:
            if isinstance(tool, Tool):
                self._add([tool])
            else:
                self._log("loading the extension", tool)

    @asynccontextmanager
    async def _lifespan(self, _: Server[Any]) -> AsyncIterator[None]:
        # Only now is standard output safe from what the author's module prints.
        if self.plugin.extension:
            await anyio.to_thread.run_sync(self._add_author_tools, self.plugin.extension)
        async with anyio.create_task_group() as tasks:
            if self._subscriptions:
                tasks.start_soon(self._subscriptions.watch)
            try:
                yield
            finally:
                tasks.cancel_scope.cancel()

    def close(self) -> None:
        with self.shared_ledger, suppress(TellwireError):
            # A caller that is only this process ends with it, and so do its mutes.
            if process := self.callers.process:
                roster.end(self.shared_ledger, process, whole_session=True)

    def _input_schema(self, name: str) -> dict[str, Any] | None:
        return self._tools[name].input_schema if name in self._tools else None

    async def _list_tools(self, _: Context, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(tool) for tool in self._tools.values()])

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        with self.ledger() as ledger:
            caller = await anyio.to_thread.run_sync(self.callers.of, context, ledger)
            with running_as(ledger, caller):
                result = await self._run(params.name, params.arguments or {}, caller)
            is_drain = params.name == "drain" and not result.failed
            exchange = exchange_of(context)
            return (await self._with_block(result, is_drain, ledger, caller, exchange)).for_wire()

    async def _run(self, name: str, arguments: dict[str, Any], caller: Caller) -> Result:
        tool = self._tools.get(name)
        if tool is None:
            return Result.failure(f"no such tool; the tools are {', '.join(self._tools)}")
        # Some hosts add arguments of their own to every tool, and pass them on.
        arguments = {k: v for k, v in arguments.items() if k not in self._added_arguments}
        try:
            returned = await anyio.to_thread.run_sync(
                tool.bind(arguments, caller), abandon_on_cancel=True, limiter=self._tool_threads
            )
            return Result.of(await returned if inspect.isawaitable(returned) else returned)
        except TellwireError as error:
            # An author may raise one too, and a message may quote an argument's name.
            return Result.failure(redact(str(error)))
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            # A tool may leak a cancellation of its own, which must not pass for the request's.
            await anyio.lowlevel.checkpoint_if_cancelled()
            self._log(f"tool {name}", error)
            return Result.failure(faults.describe(error))

    async def _with_block(
        self, result: Result, is_drain: bool, ledger: Ledger, caller: Caller, exchange: Exchange
    ) -> Result:
        inbox = self._inbox
        if inbox is None or caller.key is None:
            return result
        if not is_drain and inbox.leaves_to_hooks(result, exchange):
            return result
        carrier = Result() if is_drain else result
        try:
            return carrier if await inbox.attach(carrier, ledger, caller, exchange) else result
        except (TellwireError, OSError) as error:
            self._log("adding notices to a result", error)
            # Any other tool has done its work, and its result must not be lost.
            return Result.failure(faults.describe(error)) if is_drain else result

    async def _read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        def read() -> types.ReadResourceResult:
            assert self._inbox
            caller = self.callers.of(context, self.shared_ledger)
            return self._inbox.read(self.shared_ledger, caller, params.uri)

        return await anyio.to_thread.run_sync(read)

    def _log(self, doing: str, error: BaseException) -> None:
        faults.log(self.plugin.name, self.callers.host, doing, error)


def _describe(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.input_schema,
        annotations=types.ToolAnnotations.model_validate(tool.annotations),
    )


async def _list_prompts(_: Context, __: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[])


async def _set_level(_: Context, __: object) -> types.EmptyResult:
    """Faults go to the fault log and never to a client, so every level is already kept to."""
    return types.EmptyResult()


async def _list_resources(_: Context, __: object) -> types.ListResourcesResult:
    return types.ListResourcesResult(resources=[RESOURCE])


async def _list_templates(_: Context, __: object) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=[])
