package io.headrace.core.targets;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Described;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.Value;
import io.headrace.kit.PercentEncoding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Answers the requests of a {@code rest-service} source. Records whose sender is no longer waiting are passed over. */
public final class ResponseTarget extends Described<ResponseTarget.Config>
        implements TargetType<ResponseTarget.Config> {
    private static final AttributeName ID = new AttributeName(Replies.ID);
    private static final AttributeName STATUS = new AttributeName("responseStatusCode");
    private static final String HEADER_PREFIX = "responseHeader_";
    private static final Pattern HEADER_NAME =
            Pattern.compile("(?i)(?!(content-length|transfer-encoding|connection)$)[-\\w!#$%&'*+.^`|~]+");

    /** The config of a {@code response} target. */
    public record Config() {}

    public ResponseTarget() {
        super(
                "response",
                Config.class,
                "Answers the rest-service requests that its flow reads, by responseStatusCode and responseHeader_<name>.");
    }

    @Override
    public Optional<String> lock(Config config) {
        return Optional.of("the response");
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        Value value = new Value();
        return record ->
                Documents.object("status", Answering.status(record, value), "headers", Answering.headers(record));
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new Answering(context);
    }

    private static final class Answering extends Buffering implements Target.Timed, Target.FailureListener {
        private final Map<String, List<Replies.ReplyPart>> parts = new HashMap<>();
        private final Value value = new Value();

        Answering(TargetContext context) {
            super(context);
        }

        @Override
        public void write(FlowRecord record) {
            String id = record.attribute(ID, value).string();
            if (context.replies().isWaiting(id)) {
                add(
                        id,
                        status(record, value),
                        headers(record),
                        record.fields().json().toString(),
                        false);
            }
        }

        @Override
        public void onFailure(FlowRecord received, RecordFault fault) {
            String id = received.attribute(ID, value).string();
            if (context.replies().isWaiting(id)) {
                Map<String, Object> error =
                        Documents.object("errorCode", fault.code(), "errorMessage", fault.getMessage());
                add(id, 500, Map.of(), Documents.write(error), true);
            }
        }

        /** A request whose records were all filtered out is answered too. */
        @Override
        public boolean onTime(long nowNanos) {
            return context.replies().isWaitingOn(context::reads);
        }

        @Override
        public void commit(Progress through, boolean last) throws IOException {
            context.replies().pass(context::reads, parts, through.seq());
            parts.clear();
            if (!through.equals(stored())) {
                super.commit(through, last);
            }
        }

        private void add(String id, int status, Map<String, String> headers, String json, boolean isError) {
            parts.computeIfAbsent(id, unused -> new ArrayList<>())
                    .add(new Replies.ReplyPart(status, headers, json, isError));
        }

        private static int status(FlowRecord record, Value value) {
            String status = record.attribute(STATUS, value).isNull() ? "200" : value.string();
            if (!status.matches("[2-5]\\d\\d")) {
                throw new RecordFault(
                        "RESPONSE_INVALID",
                        "responseStatusCode is " + Names.quote(status) + ". Set it to a number from 200 to 599.");
            }
            return Integer.parseInt(status);
        }

        private static Map<String, String> headers(FlowRecord record) {
            Map<String, String> headers = new LinkedHashMap<>();
            record.allAttributes().forEach((name, text) -> {
                if (name.startsWith(HEADER_PREFIX)) {
                    String header = name.substring(HEADER_PREFIX.length());
                    if (!HEADER_NAME.matcher(header).matches()) {
                        throw new RecordFault(
                                "RESPONSE_INVALID",
                                Names.quote(name) + " does not name a header that a flow may set. Rename or unset it.");
                    }
                    headers.put(header, PercentEncoding.forHeader(text));
                }
            });
            return headers;
        }
    }
}
