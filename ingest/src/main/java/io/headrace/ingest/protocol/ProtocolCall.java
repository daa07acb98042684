package io.headrace.ingest.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitBuilder;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.block.IdempotencyKey;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.Route;
import io.headrace.ingest.SourceContext;
import io.headrace.ingest.access.Grant;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.record.HeaderMapWriter;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A whole request, and the commit that a protocol makes of it. For one thread. */
public final class ProtocolCall {
    final HttpRequest head;
    final Grant grant;
    final SourceContext source;
    final JsonScanner scanner;

    /** What the records share: at first the request's attributes. */
    final Map<String, String> attributes;

    /** The body, decompressed. */
    final UnsafeBuffer body;

    final int start;
    final int end;

    private final CommitBuilder commit;

    /** Reads the body as records of a stream, with the attributes that it is given. */
    private final Consumer<Map<String, String>> records;

    private final HeaderMapWriter shared = new HeaderMapWriter();
    private String openStream = "";

    public ProtocolCall(
            HttpRequest head,
            Grant grant,
            SourceContext source,
            Map<String, String> attributes,
            UnsafeBuffer body,
            int start,
            int end,
            CommitBuilder commit,
            Consumer<Map<String, String>> records) {
        this.head = head;
        this.grant = grant;
        this.source = source;
        this.scanner = new JsonScanner(source.limits().nesting());
        this.attributes = new LinkedHashMap<>(attributes);
        this.body = body;
        this.start = start;
        this.end = end;
        this.commit = commit;
        this.records = records;
    }

    int count() {
        return commit.count();
    }

    byte[] copyOfBody() {
        byte[] copy = new byte[end - start];
        body.getBytes(start, copy);
        return copy;
    }

    /** The body as one JSON value. */
    JsonSpan json() {
        return JsonSpan.parse(copyOfBody(), scanner);
    }

    /** The query's parameters, less the values of credentials. Repeats are joined with commas. */
    Map<String, String> parameters() {
        Map<String, String> parameters = new LinkedHashMap<>();
        String query = attributes.getOrDefault("queryString", "");
        Parameters.of(new QueryStringDecoder(query, UTF_8, false, Integer.MAX_VALUE, true))
                .forEach((name, values) -> parameters.put(name, String.join(",", values)));
        return parameters;
    }

    void addRecords() {
        records.accept(attributes);
    }

    void add(String stream, Item item) {
        add(stream, item.kind, item.own(), item.value.view(), 0, item.value.length());
    }

    void add(String stream, PayloadKind kind, HeaderMap own, DirectBuffer bytes, int offset, int length) {
        Limits limits = source.limits();
        if (openStream.isEmpty()) {
            attributes.forEach(shared::put);
        }
        if (!stream.equals(openStream)) {
            commit.beginBatch(stream, source.id(), shared);
            openStream = stream;
        }
        if (own.length() + shared.length() > limits.attributeBytes().bytes()) {
            throw new HeadraceException(
                    ErrorCode.ATTRIBUTES_TOO_LARGE,
                    "A record's attributes are over limits.attributeBytes (" + limits.attributeBytes()
                            + "). Send fewer, or raise the limit.");
        }
        if ((long) commit.length() + own.length() + length > 2L * limits.maxRequestBytes()) {
            throw tooLarge();
        }
        commit.add(kind, own, bytes, offset, length);
    }

    HeadraceException tooLarge() {
        return new HeadraceException(
                ErrorCode.REQUEST_TOO_LARGE,
                "The body's records are over twice limits.requestBytes ("
                        + source.limits().requestBytes() + ") once they are read. Send smaller batches.");
    }

    /** The first record that was added, or null. */
    @Nullable
    FlowRecord first() {
        CommitRecords added = new CommitRecords();
        added.wrap(new Commit().wrap(commit.finish(), 0), 0);
        return added.next() ? new FlowRecord(Route.NONE).load(added) : null;
    }

    /** Has a repeat of this key store nothing, whatever its body. Call it last. */
    void storeOnce(String stream, String key) {
        commit.key(IdempotencyKey.of(stream, "\n" + key, body, start, start)); // No Idempotency-Key holds a line break.
    }
}
