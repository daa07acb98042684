package io.headrace.plugins.http;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.remote.Authorities;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The {@code http-client} target. */
public final class ClientTargetType extends Described<ClientTargetType.Config>
        implements TargetType<ClientTargetType.Config> {
    /** How a request holds its records. */
    public enum BodyLayout {
        JSON,
        NDJSON
    }

    /** The config of an {@code http-client} target. */
    public record Config(
            @Setting(doc = "") HttpEndpoint endpoint,

            @Setting(
                    doc = "The most records in a request. A batch never waits to fill.",
                    fallback = "1",
                    min = "1",
                    max = "100000")
            int batchSize,

            @Setting(
                    doc =
                            "With json the body is the record, or an array if batchSize is over 1. With ndjson it has a line for each.",
                    fallback = "json")
            BodyLayout format,

            @Setting(
                    doc =
                            "Accept, error or stall, for a status such as 409 or a class such as 4xx. Otherwise 2xx is accept; 400, 409, 413 and 422 are error; the rest are stall.")
            Map<String, StatusAction> onStatus) {
        public Config {
            StatusAction.checkStatuses(onStatus);
            if (onStatus.containsValue(StatusAction.PASS)) {
                throw new IllegalArgumentException(
                        "onStatus: a target has nowhere to pass a record on to. Use accept, error or stall.");
            }
        }
    }

    public ClientTargetType() {
        super(
                "http-client",
                Config.class,
                "Sends records in requests, in order. At least once; the Idempotency-Key header tells a repeat.");
    }

    @Override
    public void verify(Config config) {
        Authorities.read(config.endpoint().ca());
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        Caller caller = new Caller(config.endpoint(), /* hasBody= */ true);
        return record -> Documents.object(
                "method",
                config.endpoint().methodFor(true).name(),
                "url",
                caller.shownUrl(record).toString());
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new ClientTarget(config, context);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return HttpProbe.of(config.endpoint(), false);
    }
}
