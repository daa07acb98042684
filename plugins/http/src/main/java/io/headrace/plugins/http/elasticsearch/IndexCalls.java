package io.headrace.plugins.http.elasticsearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.PercentEncoding;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The calls that a table's changes need besides bulk requests. Every failure is an outage. */
record IndexCalls(Nodes nodes) {
    /** A large index is emptied in several requests, so that each ends within the timeout. */
    private static final int DELETES_PER_REQUEST = 50_000;

    /** The document as it is now, which is JSON's null if there is none. */
    JsonSpan read(DocumentAddress address) throws IOException {
        String request = address.appendMembers(new TextBuffer().append("{\"docs\":[{"))
                .append("}]}")
                .toString();
        String doing = "Reading a document of '" + address.index() + "' whose key has changed";
        List<JsonSpan> documents = new ArrayList<>();
        call(doing, "/_mget", request).get("docs").forEachElement(documents::add);
        if (documents.size() != 1) {
            throw new IOException(doing + " got no document in answer. Set url to a node of the cluster.");
        }
        ServerError error = new ServerError(200, documents.get(0).get("error"));
        if (!error.type().isEmpty() && !error.type().equals("index_not_found_exception")) {
            throw new IOException(doing + " failed." + error.describe());
        }
        return documents.get(0).get("_source");
    }

    /** Deletes every document, and keeps the index with its mapping. */
    void empty(String index) throws IOException {
        String doing = "Emptying the index '" + index + "' for a truncate";
        String path = "/" + PercentEncoding.forUrl(index);
        call(doing, path + "/_refresh?ignore_unavailable=true", ""); // A query finds only what has been refreshed.
        JsonSpan answer;
        do {
            answer = call(
                    doing,
                    path + "/_delete_by_query?ignore_unavailable=true&conflicts=proceed&refresh=true&max_docs="
                            + DELETES_PER_REQUEST,
                    "{\"query\":{\"match_all\":{}}}");
            if (!answer.get("failures").compactText().equals("[]")
                    || !answer.get("total").isNumber()) {
                throw new IOException(doing + " failed in some shards. See to the cluster's health.");
            }
        } while (answer.get("total").value().whole() > 0);
    }

    private JsonSpan call(String doing, String path, String body) throws IOException {
        Nodes.Reply reply = nodes.post(path, "application/json", body.getBytes(UTF_8));
        if (reply.status() != 200) {
            throw new IOException(doing + " failed: " + reply.describe());
        }
        return reply.json();
    }
}
