package io.headrace.plugins.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.source.Inlet;
import io.headrace.kit.Backoff;
import io.headrace.kit.IoErrors;
import io.headrace.kit.RetryLater;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.agrona.concurrent.UnsafeBuffer;

/** What polling and streaming share: the request, the answer's format, and the stored position. */
final class HttpFeed {
    private static final String POSITION = "position";

    /** A failed request is repeated after the source's interval, but within these bounds. */
    private static final Backoff BACKOFF = Backoff.ofMillis(1000, 10_000);

    final ClientSourceType.Config config;
    final Inlet inlet;

    private final Caller caller;
    private final FlowRecord none = new FlowRecord(Route.NONE);

    /** A position means nothing to another url or way of paging. */
    private final String owner;

    HttpFeed(ClientSourceType.Config config, Inlet inlet) {
        this.config = config;
        this.inlet = inlet;
        this.caller = new Caller(config.endpoint(), config.body() != null);
        String way = config.paging() == null
                ? config.mode().name()
                : config.paging().by().name();
        this.owner = UUID.nameUUIDFromBytes((way + " " + config.endpoint().url()).getBytes(UTF_8))
                .toString();
    }

    Caller.RequestHead request() {
        return caller.requestFor(none);
    }

    /** Returns a successful answer, or with {@code mayBeMissing} a 404. */
    HttpAnswer open(Caller.RequestHead request, boolean mayBeMissing) throws RetryLater {
        try {
            HttpAnswer answer = config.body() == null
                    ? caller.send(request, null)
                    : caller.send(
                            request.with("content-type", "application/json"),
                            new BodyTemplate(config.body()).evaluate(none, ""));
            if (answer.status() / 100 != 2 && !(mayBeMissing && answer.status() == 404)) {
                answer.close();
                throw new RetryLater(
                        answer.describe(),
                        Collections.max(List.of(answer.retryAfter(), BACKOFF.within(config.interval()))));
            }
            if (answer.status() != 404
                    && config.format() == null
                    && answer.contentType().startsWith("text/html")) {
                answer.close();
                throw new IOException(
                        Hosts.nameOf(answer.url())
                                + " answered with a web page, such as one for logging in. Check the url and the credentials, or set format.");
            }
            return answer;
        } catch (IOException | RecordFault e) {
            throw failure(e);
        }
    }

    RetryLater failure(Exception cause) {
        return cause instanceof RetryLater known
                ? known
                : new RetryLater(
                        cause instanceof RecordFault fault ? fault.getMessage() : IoErrors.describe(cause),
                        BACKOFF.within(config.interval()));
    }

    Format formatOf(HttpAnswer answer) {
        String type = answer.contentType().replaceFirst("\\s*;.*", "");
        // Services name their types loosely, and many call anything JSON or text. Then the URL's ending may say more.
        String usual = type.matches(".*(ndjson|jsonl|jsonlines)")
                ? "application/ndjson"
                : type.replaceFirst(".*(csv|tab-separated-values|xml)$", "text/$1")
                        .replaceFirst(".*(avro|parquet).*", "application/$1");
        return Optional.ofNullable(config.format())
                .or(() -> Format.ofMediaType(usual).filter(format -> format != Format.JSON && format != Format.TEXT))
                .or(() -> Format.ofFile(answer.url().getPath()))
                .orElse(Format.JSON);
    }

    Records read(Format format, byte[] bytes, int start, int end, Optional<Charset> charset) {
        ReadOptions options = config.reading().charset() == null && charset.isPresent()
                ? config.reading().with("charset", charset.get())
                : config.reading();
        return new Records(format, Content.of(new UnsafeBuffer(bytes), start, end), options, inlet.limits());
    }

    void add(Item item, Map<String, String> attributes, HttpAnswer answer) {
        inlet.add(
                requireNonNullElse(config.stream(), inlet.id()),
                attributes,
                item,
                "The answer from " + Hosts.nameOf(answer.url()));
    }

    Optional<StoredDocument> position() {
        return Optional.ofNullable(inlet.position(POSITION))
                .filter(stored -> stored.text("owner").equals(owner));
    }

    void commit(Object... namesAndValues) throws IOException {
        Map<String, Object> position = Documents.object(namesAndValues);
        position.put("owner", owner);
        inlet.commit(POSITION, position);
    }
}
