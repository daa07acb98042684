package io.headrace.ingest.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.sequencer.Submission;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSequence;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.json.Lines;
import io.headrace.kit.json.SyntaxFault;
import io.headrace.kit.record.HeaderMapWriter;
import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Elasticsearch's {@code _bulk}. A bad document fails alone, in its item of the answer; a bad action line fails the request. */
final class Bulk implements Protocol {
    /** Bounds the answer, which is held on the heap. Clients send a few thousand at most. */
    private static final int MAX_ACTIONS = 100_000;

    private static final UnsafeBuffer NO_FIELDS = new UnsafeBuffer("{}".getBytes(UTF_8));

    /** An action, and the rest of its item if it failed. Neighbours with the same action line share one. */
    private record ActionResult(BulkAction action, @Nullable String failure) {}

    private final List<ActionResult> outcomes = new ArrayList<>();
    private final HeaderMapWriter own = new HeaderMapWriter();
    private final String defaultIndex;
    private final @Nullable String stream;

    /** With no {@code stream}, each record goes to the one named like its index. */
    Bulk(String defaultIndex, @Nullable String stream) {
        this.defaultIndex = defaultIndex;
        this.stream = stream;
    }

    @Override
    public @Nullable String stream() {
        return stream;
    }

    @Override
    public boolean isQuick() {
        return true;
    }

    @Override
    public Reply read(ProtocolCall call) {
        UnsafeBuffer body = call.body;
        byte[] lastLine = {};
        ActionResult usual = null;
        HeaderMap attributes = own.map();
        long line = 0;
        for (int at = call.start; at < call.end; ) {
            int end = Lines.endOf(body, at, call.end);
            line++;
            if (JsonSequence.skipBlank(body, at, end) == end) {
                at = end + 1;
                continue;
            }
            if (usual == null || !isSame(body, at, end, lastLine)) {
                lastLine = copy(body, at, end);
                usual = admit(BulkAction.parse(lastLine, call.scanner, defaultIndex, line), call);
                attributes = usual.action.attributes(own, false);
            }
            if (outcomes.size() == MAX_ACTIONS) {
                throw new HeadraceException(
                        ErrorCode.REQUEST_TOO_LARGE,
                        "The request has over " + MAX_ACTIONS + " actions. Send smaller batches.");
            }
            at = end + 1;
            if (!usual.action.hasDocument()) {
                outcomes.add(add(call, usual, attributes, NO_FIELDS, 0, NO_FIELDS.capacity()));
            } else if (at >= call.end) {
                throw BulkAction.malformed(line, "no document follows it");
            } else {
                end = Lines.endOf(body, at, call.end);
                outcomes.add(document(call, usual, attributes, at, end, ++line));
                at = end + 1;
            }
        }
        if (outcomes.isEmpty()) {
            throw new HeadraceException(
                    ErrorCode.PROTOCOL_INVALID,
                    "The request body is required. Send action lines, each followed by its document.");
        }
        return Reply.of(this::answer);
    }

    @Override
    public Response refusal(HeadraceException problem, Response usual) {
        return ElasticsearchProbe.error(problem, usual);
    }

    private ActionResult admit(BulkAction action, ProtocolCall call) {
        try {
            call.grant.requireStream(Names.requireWritableStream(streamOf(action)));
            return new ActionResult(action, null);
        } catch (HeadraceException e) {
            return e.code() == ErrorCode.FORBIDDEN
                    ? failed(action, 403, "security_exception", e.getMessage())
                    : failed(action, 400, "invalid_index_name_exception", e.getMessage());
        }
    }

    private ActionResult document(
            ProtocolCall call, ActionResult usual, HeaderMap attributes, int lineStart, int lineEnd, long line) {
        UnsafeBuffer body = call.body;
        try {
            int start = JsonScanner.skipSpace(body, lineStart, lineEnd);
            if (start == lineEnd || body.getByte(start) != '{') {
                throw JsonScanner.expected("a document, which is an object,", body, start, lineEnd);
            }
            int end = call.scanner.scan(body, start, lineEnd);
            if (JsonScanner.skipSpace(body, end, lineEnd) < lineEnd) {
                throw JsonScanner.expected("the end of the line after one document", body, end, lineEnd);
            }
            return usual.action.kind().equals("update")
                    ? update(call, usual, new JsonSpan(copy(body, start, end), 0, end - start))
                    : add(call, usual, attributes, body, start, end - start);
        } catch (SyntaxFault fault) {
            call.source.countRefusal(ErrorCode.JSON_SYNTAX);
            return failed(
                    usual.action,
                    400,
                    "document_parsing_exception",
                    fault.located(body, lineStart, line).getMessage());
        }
    }

    private ActionResult update(ProtocolCall call, ActionResult usual, JsonSpan request) {
        if (!request.get("doc").isMap()) {
            return failed(usual.action, 400, "illegal_argument_exception", BulkAction.NEEDS_DOC);
        }
        TextBuffer fields = request.get("doc").write(new TextBuffer());
        return add(
                call,
                usual,
                usual.action.attributes(
                        own, request.get("doc_as_upsert").compactText().equals("true")),
                fields.view(),
                0,
                fields.length());
    }

    private ActionResult add(
            ProtocolCall call, ActionResult outcome, HeaderMap attributes, DirectBuffer bytes, int offset, int length) {
        if (outcome.failure == null) {
            call.add(
                    streamOf(outcome.action),
                    call.scanner.wasMultiline() ? PayloadKind.JSON_MULTILINE : PayloadKind.JSON,
                    attributes,
                    bytes,
                    offset,
                    length);
        }
        return outcome;
    }

    /** A record that came without an id is given its sequence as one. */
    @SuppressWarnings("ReferenceEquality") // Neighbours share their outcome.
    private Response answer(Submission stored) {
        boolean hasErrors = stored.count() < outcomes.size();
        TextBuffer text = new TextBuffer().append("{\"errors\":" + hasErrors + ",\"took\":0,\"items\":[");
        int empty = text.length();
        long seq = stored.firstSeq();
        ActionResult last = null;
        byte[] opening = {};
        byte[] closing = {};
        for (ActionResult outcome : outcomes) {
            if (outcome != last) {
                opening = outcome.action.opening();
                closing = (outcome.failure != null ? outcome.failure : outcome.action.success()).getBytes(UTF_8);
                last = outcome;
            }
            Trees.separate(text, empty).append(opening, 0, opening.length);
            if (outcome.failure == null && outcome.action.id().isEmpty()) {
                text.append('"').appendWhole(seq, 0).append('"');
            } else {
                JsonText.quote(outcome.action.id(), text);
            }
            text.append(closing, 0, closing.length);
            seq += outcome.failure == null ? 1 : 0;
        }
        return ElasticsearchProbe.branded(Response.of(200, "application/json", text.append("]}\n")));
    }

    private String streamOf(BulkAction action) {
        return stream != null ? stream : action.index();
    }

    private static ActionResult failed(BulkAction action, int status, String type, String reason) {
        return new ActionResult(
                action,
                ",\"status\":" + status + ",\"error\":"
                        + Documents.write(Documents.object("type", type, "reason", reason)) + "}}");
    }

    private static byte[] copy(UnsafeBuffer body, int start, int end) {
        byte[] bytes = new byte[end - start];
        body.getBytes(start, bytes);
        return bytes;
    }

    private static boolean isSame(UnsafeBuffer body, int start, int end, byte[] line) {
        boolean same = end - start == line.length;
        for (int i = line.length - 1; same && i >= 0; i--) {
            same = body.getByte(start + i) == line[i];
        }
        return same;
    }
}
