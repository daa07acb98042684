package io.headrace.ingest.protocol;

import static io.headrace.ingest.protocol.Parameters.unescaped;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.config.Setting;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the protocol that a request to an {@code http} source speaks. Safe for any thread. */
public record Router(Streams streams, Map<String, Webhook> webhooks) {
    public static final String NATIVE_ROUTE = "/v1/records/";

    private static final Pattern BULK = Pattern.compile("(?:/([^/]+)(?:/[^/]+)?)?/_bulk/?");

    /** rsyslog's default has the type {@code events} in place of {@code _doc}. Any type would make a route of every mistyped path. */
    private static final Pattern DOCUMENT =
            Pattern.compile("/(?!v1/events)([^/_][^/]*)/(_doc|_create|_update|events(?=/?$))(?:/([^/]+))?/?");

    private static final Pattern SPLUNK = Pattern.compile(Splunk.ROUTE + "(?:/(event|raw|health|ack))?(?:/1\\.0)?/?");

    /** Where other protocols' records go. */
    public record Streams(
            @Setting(doc = "For Elasticsearch's documents. Left out, each index is a stream.", optional = true)
            @Nullable
            String elasticsearch,

            @Setting(doc = "For OTLP logs.", fallback = "otlp")
            String otlp,

            @Setting(doc = "For Splunk's event collector.", fallback = "splunk")
            String splunk,

            @Setting(doc = "For CloudEvents that are not sent to /v1/records/{stream}.", fallback = "cloudevents")
            String cloudevents) {
        public Streams {
            Stream.of(elasticsearch, otlp, splunk, cloudevents)
                    .filter(Objects::nonNull)
                    .forEach(Names::requireWritableStream);
        }
    }

    public static void requirePaths(Set<String> paths) {
        for (String path : paths) {
            if (!path.matches("/[^*?\\s]*\\*?")) {
                throw new IllegalArgumentException(Names.quote(path)
                        + " is not a webhook's path. Start it with /, and end it with * to take all below it.");
            }
        }
    }

    /** Null for Headrace's own, and for a path that is nobody's. {@code path} is as it was sent. */
    public @Nullable Protocol find(HttpRequest head, String path) {
        Webhook exact = webhooks.get(path);
        if (exact != null) {
            return new WebhookRoute(exact);
        }
        if (path.startsWith(NATIVE_ROUTE)) {
            return CloudEvents.isSpokenBy(head)
                    ? new CloudEvents(unescaped(path.substring(NATIVE_ROUTE.length())))
                    : null;
        }
        Optional<String> wide = webhooks.keySet().stream()
                .filter(each -> each.endsWith("*") && path.startsWith(each.substring(0, each.length() - 1)))
                .max(Comparator.comparing(String::length));
        return wide.isPresent() ? new WebhookRoute(requireNonNull(webhooks.get(wide.get()))) : standard(head, path);
    }

    private @Nullable Protocol standard(HttpRequest head, String path) {
        Matcher bulk = BULK.matcher(path);
        Matcher splunk = SPLUNK.matcher(path);
        if (bulk.matches()) {
            return new Bulk(unescaped(requireNonNullElse(bulk.group(1), "")), streams.elasticsearch);
        }
        if (splunk.matches()) {
            return new Splunk(
                    streams.splunk,
                    head.method().equals(HttpMethod.OPTIONS)
                            ? "options"
                            : requireNonNullElse(splunk.group(1), "event"));
        }
        if (path.equals("/v1/logs")) {
            return new Otlp(streams.otlp, Protocol.mediaType(head));
        }
        if (CloudEvents.isSpokenBy(head)) {
            return new CloudEvents(streams.cloudevents);
        }
        Matcher document = DOCUMENT.matcher(path);
        if (document.matches()) {
            String index = unescaped(document.group(1));
            String id = requireNonNullElse(document.group(3), "").replace("+", "%2B"); // In a path it is no space.
            return new SingleDocument(
                    requireNonNullElse(streams.elasticsearch, index), index, document.group(2), unescaped(id));
        }
        return ElasticsearchProbe.answers(head.method(), path) ? new ElasticsearchProbe(path) : null;
    }
}
