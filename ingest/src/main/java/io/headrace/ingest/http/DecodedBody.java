package io.headrace.ingest.http;

import io.headrace.core.block.CommitBuilder;
import io.headrace.core.source.Markers;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Item;
import io.headrace.ingest.SourceContext;
import io.headrace.kit.format.Records;
import io.headrace.kit.record.HeaderMapWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads a body in a plugin's format or envelope into a commit. */
final class DecodedBody {
    private DecodedBody() {}

    /** The first bad record refuses the whole request. {@code head} is the attributes that its head gives. Returns the warnings about what was guessed, or nothing. */
    @SuppressWarnings("ReferenceEquality") // A decoder keeps one map for as long as its content holds.
    static String read(
            IngestRequest request, Content body, Map<String, String> head, SourceContext source, CommitBuilder commit) {
        Limits limits = source.limits();
        HeaderMapWriter headers = new HeaderMapWriter();
        Map<String, String> shared = null;
        String stream = "";
        String warnings = "";
        try (Records records = new Records(request.format(), body, request.reading(), limits)) {
            for (Item item = records.nextGood(); item != null; item = records.nextGood()) {
                if (item.role == Item.Role.MARKER) {
                    Markers.count(item, source.metrics(), source.id());
                    continue;
                }
                if (item.shared != shared || !stream.equals(item.stream(request.stream(), source.id()))) {
                    shared = item.shared;
                    stream = item.stream(request.stream(), source.id());
                    Map<String, String> both = new LinkedHashMap<>(head);
                    both.putAll(shared);
                    both.forEach(headers.clear()::put);
                    if (headers.length() > limits.attributeBytes().bytes()) {
                        throw new HeadraceException(
                                ErrorCode.ATTRIBUTES_TOO_LARGE,
                                "The body's schema is over limits.attributeBytes (" + limits.attributeBytes()
                                        + "). Raise the limit.");
                    }
                    commit.beginBatch(stream, source.id(), headers);
                }
                if (commit.length() + item.size() > limits.maxRequestBytes()) {
                    throw new HeadraceException(
                            ErrorCode.REQUEST_TOO_LARGE,
                            "The body's records are over limits.requestBytes (" + limits.requestBytes()
                                    + ") once they are read. Use 'headrace send', which takes any size.");
                }
                commit.add(item.kind, item.own(), item.value.view(), 0, item.value.length());
                warnings = item.addWarningTo(warnings);
            }
            return warnings;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
