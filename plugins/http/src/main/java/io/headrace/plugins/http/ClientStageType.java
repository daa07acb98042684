package io.headrace.plugins.http;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.remote.Authorities;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code http-client} stage. */
public final class ClientStageType extends Described<ClientStageType.Config>
        implements StageType<ClientStageType.Config> {
    /** The config of an {@code http-client} stage. */
    public record Config(
            @Setting(doc = "") HttpEndpoint endpoint,

            @Setting(
                    doc =
                            "The body, whose values are escaped for its content type. Left out, POST, PUT and PATCH send the record.",
                    optional = true)
            @Nullable
            Expression body,

            @Setting(doc = "The field that gets the answer's body.", fallback = "/response")
            FieldPath into,

            @Setting(doc = "What the attributes for the answer's headers start with.", optional = true) @Nullable
            String headerPrefix,

            @Setting(
                    doc =
                            "The action for a status such as 404, or a class such as 5xx. Otherwise 2xx is accept; 408, 429 and 5xx are retry; 401 is stall; the rest are error.")
            Map<String, StatusAction> onStatus,

            @Setting(doc = "The action when the answer takes longer than timeout.", fallback = "retry")
            StatusAction onTimeout,

            @Setting(doc = "How often the action retry repeats a request.", fallback = "3", min = "0")
            int retries,

            @Setting(
                    doc = "The pause before the first retry. It doubles up to 10s, and a longer Retry-After wins.",
                    fallback = "200ms")
            Duration backOff,

            @Setting(doc = "The action once the retries are used up: error, pass or stall.", fallback = "error")
            StatusAction afterRetries,

            @Setting(
                    doc = "How many requests may be under way at once. Records stay in order.",
                    fallback = "8",
                    min = "1",
                    max = "128")
            int concurrency) {
        public Config {
            into.requireSingle();
            StatusAction.checkStatuses(onStatus);
            AttributeName.parse(requireNonNullElse(headerPrefix, "") + "etag");
            if (onTimeout == StatusAction.ACCEPT
                    || afterRetries == StatusAction.ACCEPT
                    || afterRetries == StatusAction.RETRY) {
                throw new IllegalArgumentException(
                        "onTimeout cannot be accept, and afterRetries neither accept nor retry. Use error, pass or stall.");
            }
        }

        HttpEndpoint.Method method() {
            return endpoint.methodFor(body != null);
        }
    }

    public ClientStageType() {
        super(
                "http-client",
                Config.class,
                "Makes a request for each record, and puts the answer into a field and its headers into attributes.");
    }

    @Override
    public void verify(Config config) {
        Authorities.read(config.endpoint().ca());
    }

    @Override
    public Needs needs(Config config) {
        return new Needs(config.concurrency(), false);
    }

    @Override
    public Stage create(Config config, Route route) {
        return new ClientStage(config, null);
    }

    @Override
    public Optional<Stage> createOffline(Config config, Route route, @Nullable Map<String, String> lookups) {
        return Optional.of(new ClientStage(config, new GivenAnswers(requireNonNullElse(lookups, Map.of()))));
    }

    /** Only GET and HEAD are sure to change nothing. */
    @Override
    public Stage createDry(Config config, Route route) {
        boolean isSafe = config.method() == HttpEndpoint.Method.GET || config.method() == HttpEndpoint.Method.HEAD;
        return isSafe
                ? create(config, route)
                : (record, out) -> {
                    record.attributes()
                            .put(ClientStage.ERROR, "Previews and replays send no " + config.method() + " requests.");
                    out.emit(record);
                };
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return HttpProbe.of(config.endpoint(), false);
    }
}
