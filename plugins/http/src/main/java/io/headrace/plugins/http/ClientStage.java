package io.headrace.plugins.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Utf8;
import io.headrace.engine.value.Value;
import io.headrace.kit.Backoff;
import io.headrace.kit.IoErrors;
import io.headrace.kit.config.Settings;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Makes one record's request and waits for the answer. The flow runs as many copies as requests may be under way. */
final class ClientStage implements Stage {
    static final String ERROR = "httpClientError";

    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);
    private static final Limits LIMITS = Settings.defaults(Limits.class);
    private static final Set<HttpEndpoint.Method> WITH_BODY =
            Set.of(HttpEndpoint.Method.POST, HttpEndpoint.Method.PUT, HttpEndpoint.Method.PATCH);

    private final ClientStageType.Config config;
    private final Caller caller;
    private final @Nullable GivenAnswers given;
    private final @Nullable BodyTemplate template;

    /** With {@code given}, the stage sends nothing and does not pause. */
    ClientStage(ClientStageType.Config config, @Nullable GivenAnswers given) {
        this.given = given;
        this.config = config;
        this.caller = new Caller(config.endpoint(), config.body() != null);
        this.template = config.body() == null ? null : new BodyTemplate(config.body());
    }

    /** How a try went wrong. {@code attributes} say more, for a record that is passed on. */
    private record Miss(
            StatusAction action, RecordFault fault, String why, Duration asked, Map<String, String> attributes) {}

    @Override
    public void onRecord(FlowRecord record, Output out) {
        Caller.RequestHead request = caller.requestFor(record);
        byte[] body = null;
        if (template != null || WITH_BODY.contains(config.method())) {
            request = request.with("content-type", "application/json");
            body = template == null
                    ? record.fields().json().toString().getBytes(UTF_8)
                    : template.evaluate(record, requireNonNull(request.headers().get("content-type")));
        }
        int retries = 0;
        Miss miss = attempt(record, request, body);
        for (; miss != null && miss.action() == StatusAction.RETRY && retries < config.retries(); retries++) {
            pause(new Backoff(config.backOff(), LONGEST_PAUSE).pause(retries, miss.asked()));
            miss = attempt(record, request, body);
        }
        if (miss != null) {
            settle(record, miss, retries);
        }
        out.emit(record);
    }

    /** Returns null once the record has its answer. */
    private @Nullable Miss attempt(FlowRecord record, Caller.RequestHead request, byte @Nullable [] body) {
        try (HttpAnswer answer = given == null ? caller.send(request, body) : given.to(caller.shownUrl(record))) {
            byte[] bytes = answer.body(LIMITS);
            int status = answer.status();
            StatusAction action = StatusAction.chosen(config.onStatus(), status).orElse(usual(status));
            Map<String, String> attributes = answer.attributes(requireNonNullElse(config.headerPrefix(), ""));
            if (action != StatusAction.ACCEPT) {
                attributes.put("httpClientStatus", Integer.toString(status));
                return new Miss(action, answer.fault(bytes), answer.describe(), answer.retryAfter(), attributes);
            }
            store(answer, bytes, record.fields());
            attributes.forEach(record.attributes()::put);
            return null;
        } catch (HttpTimeoutException e) {
            String why = IoErrors.describe(e);
            return new Miss(
                    config.onTimeout(),
                    new RecordFault("HTTP_TIMEOUT", why),
                    why,
                    Duration.ZERO,
                    Map.of("httpClientTimeoutType", e instanceof HttpConnectTimeoutException ? "CONNECTION" : "READ"));
        } catch (IOException e) {
            throw Outage.of(e);
        } catch (HeadraceException e) {
            throw new RecordFault(
                    "HTTP_BODY_INVALID",
                    e.code() == ErrorCode.RECORD_TOO_LARGE
                            ? "The answer is over " + LIMITS.requestBytes() + ". Ask for less."
                            : "The answer cannot be read. " + e.getMessage());
        }
    }

    private static StatusAction usual(int status) {
        if (status == 408 || status == 429 || status >= 500) {
            return StatusAction.RETRY;
        }
        return status / 100 == 2 ? StatusAction.ACCEPT : status == 401 ? StatusAction.STALL : StatusAction.ERROR;
    }

    private void settle(FlowRecord record, Miss miss, int retries) {
        switch (miss.action() == StatusAction.RETRY ? config.afterRetries() : miss.action()) {
            case PASS -> {
                miss.attributes().forEach(record.attributes()::put);
                record.attributes().put(ERROR, miss.why());
                record.attributes().put("httpClientLastAction", miss.action().name());
                record.attributes().put("httpClientRetries", Integer.toString(retries));
            }
            case STALL -> {
                pause(miss.asked());
                throw Outage.of(new IOException(miss.why()));
            }
            default -> throw miss.fault();
        }
    }

    /** Stores the body as JSON if its content type says so, otherwise as text, or as bytes if it is not text. */
    private void store(HttpAnswer answer, byte[] bytes, Fields fields) throws IOException {
        if (bytes.length > 0 && answer.contentType().matches("[^;]*[/+]json\\s*(;.*)?")) {
            fields.setJson(config.into(), answer.json(bytes, LIMITS));
        } else if (answer.charset().isPresent() || Utf8.isValid(new UnsafeBuffer(bytes), 0, bytes.length)) {
            String text = new String(bytes, answer.charset().orElse(UTF_8));
            fields.set(config.into(), new Value().set(bytes.length == 0 ? null : text));
        } else {
            fields.set(config.into(), new Value().set(bytes));
        }
    }

    private void pause(Duration time) {
        try {
            Thread.sleep(given == null ? Math.max(0, time.toMillis()) : 0);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Outage.of(new InterruptedIOException());
        }
    }
}
