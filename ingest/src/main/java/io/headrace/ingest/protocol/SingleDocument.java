package io.headrace.ingest.protocol;

import io.headrace.core.sequencer.Submission;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.record.HeaderMapWriter;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;

/**
 * Elasticsearch's routes for one document. Each stores what the same action in a bulk request does.
 *
 * @param endpoint the part of the path after the index, such as {@code _doc}
 * @param id empty if the path names none
 */
record SingleDocument(String stream, String index, String endpoint, String id) implements Protocol {
    private static final JsonSpan NO_FIELDS = JsonSpan.of("{}");

    @Override
    public void checkHead(HttpRequest head) {
        Names.requireWritableStream(stream);
        if (!deletes(head)) {
            Protocol.requirePost(head);
        }
        if (id.isEmpty() && (endpoint.equals("_create") || endpoint.equals("_update"))) {
            throw invalid("The id is missing. Send to /{index}/" + endpoint + "/{id}.");
        }
    }

    @Override
    public boolean isQuick() {
        return true;
    }

    @Override
    public Reply read(ProtocolCall call) {
        BulkAction action = new BulkAction(kind(call), index, id);
        JsonSpan request = action.hasDocument() ? call.json() : NO_FIELDS;
        boolean updates = action.kind().equals("update");
        JsonSpan document = updates ? request.get("doc") : request;
        if (!document.isMap()) {
            throw invalid(updates ? BulkAction.NEEDS_DOC : "The body is not a document. Send one JSON object.");
        }
        boolean upserts = updates && request.get("doc_as_upsert").compactText().equals("true");
        TextBuffer fields = document.write(new TextBuffer());
        call.add(
                stream,
                PayloadKind.JSON,
                action.attributes(new HeaderMapWriter(), upserts),
                fields.view(),
                0,
                fields.length());
        return Reply.of(stored -> answer(action, stored));
    }

    @Override
    public Response refusal(HeadraceException problem, Response usual) {
        return ElasticsearchProbe.error(problem, usual);
    }

    private boolean deletes(HttpRequest head) {
        return head.method().equals(HttpMethod.DELETE) && endpoint.equals("_doc") && !id.isEmpty();
    }

    private String kind(ProtocolCall call) {
        if (deletes(call.head)) {
            return "delete";
        }
        if (endpoint.equals("_update")) {
            return "update";
        }
        return endpoint.equals("_create") || "create".equals(call.parameters().get("op_type")) ? "create" : "index";
    }

    /** The typed clients refuse an answer that lacks any of these members. */
    private Response answer(BulkAction action, Submission stored) {
        return ElasticsearchProbe.branded(Response.json(
                action.status(),
                "_index",
                index,
                "_id",
                id.isEmpty() ? Long.toString(stored.firstSeq()) : id,
                "_version",
                1,
                "result",
                action.result(),
                "_shards",
                Documents.object("total", 1, "successful", 1, "failed", 0),
                "_seq_no",
                stored.firstSeq(),
                "_primary_term",
                1));
    }

    private static HeadraceException invalid(String causeAndFix) {
        return new HeadraceException(ErrorCode.PROTOCOL_INVALID, causeAndFix);
    }
}
