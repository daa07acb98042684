package io.headrace.plugins.salesforce;

import static java.util.Objects.requireNonNullElse;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.headrace.kit.RetryLater;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.remote.ServerUrl;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/** A connection to Salesforce's gRPC service {@code eventbus.v1.PubSub}, for one topic. */
final class PubSubApi implements AutoCloseable {
    private static final int TOPIC_REQUEST_NAME = 1;
    private static final int TOPIC_INFO_CAN_SUBSCRIBE = 4;
    private static final int SCHEMA_REQUEST_ID = 1;
    private static final int SCHEMA_INFO_JSON = 1;

    /** Room for a whole window of events, each of which may have 1 MB. */
    private static final int MAX_MESSAGE_BYTES = (Subscription.WINDOW + 1) << 20;

    private static final String PRIVILEGES =
            "Check topic, select the objects under Change Data Capture in Setup, and give the user View All on them.";

    private final CdcSourceType.Config config;
    private final Session session;
    private final ManagedChannel channel;

    PubSubApi(CdcSourceType.Config config, Session session) {
        this.config = config;
        this.session = session;
        ServerUrl url = config.pubsubUrl();
        ChannelCredentials security = url.is("https")
                ? TlsChannelCredentials.newBuilder()
                        .trustManager(session.trusted().managers())
                        .build()
                : InsecureChannelCredentials.create();
        this.channel = NettyChannelBuilder.forAddress(url.host(), url.portOr(443), security)
                .maxInboundMessageSize(MAX_MESSAGE_BYTES)
                .build();
    }

    /** Throws unless the server answers, and lets the user subscribe to the topic. */
    void requireTopic() throws IOException {
        Message topic = ask("GetTopic", Message.EMPTY.with(TOPIC_REQUEST_NAME, config.topic()));
        if (topic.whole(TOPIC_INFO_CAN_SUBSCRIBE) == 0) {
            throw refusal("the user may not subscribe to " + config.topic() + ". " + PRIVILEGES);
        }
    }

    /** An Avro schema, as JSON. */
    String schema(String id) throws IOException {
        return ask("GetSchema", Message.EMPTY.with(SCHEMA_REQUEST_ID, id)).text(SCHEMA_INFO_JSON);
    }

    ClientCall<Message, Message> newSubscribeCall() {
        return authorised()
                .newCall(method("Subscribe", MethodDescriptor.MethodType.BIDI_STREAMING), CallOptions.DEFAULT);
    }

    static boolean isTokenRefused(StatusRuntimeException failure) {
        return failure.getStatus().getCode() == Status.Code.UNAUTHENTICATED;
    }

    static boolean isReplayIdRefused(StatusRuntimeException failure) {
        return errorCode(failure).contains("fetch.replayid.");
    }

    IOException explain(StatusRuntimeException failure) {
        Status status = failure.getStatus();
        String said = " (" + (status.getCode() + " " + errorCode(failure)).strip() + ": "
                + requireNonNullElse(status.getDescription(), "no reason") + "). ";
        return switch (status.getCode()) {
            case UNAUTHENTICATED ->
                refusal("it refuses the token" + said + "Check pubsubUrl, and give the app the OAuth scope api.");
            case PERMISSION_DENIED, NOT_FOUND, INVALID_ARGUMENT ->
                refusal("it refuses " + config.topic() + said + PRIVILEGES);
            case RESOURCE_EXHAUSTED ->
                refusal("a limit is reached" + said
                        + "Wait for the org's allocation of event deliveries to free up, or have Salesforce raise it.");
            case DEADLINE_EXCEEDED -> failure(Remote.SILENT);
            default ->
                status.getCause() == null
                        ? failure("the call ended" + said
                                + "If this lasts, check pubsubUrl and the org's status at Salesforce.")
                        : failureOfTransport(status.getCause());
        };
    }

    RetryLater refusal(String causeAndFix) {
        return new RetryLater(name() + ": " + session.conceal(causeAndFix), Session.PAUSE_AFTER_REFUSAL);
    }

    IOException failure(String causeAndFix) {
        return new IOException(name() + ": " + session.conceal(causeAndFix));
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }

    static MethodDescriptor<Message, Message> method(String name, MethodDescriptor.MethodType type) {
        return MethodDescriptor.newBuilder(Message.MARSHALLER, Message.MARSHALLER)
                .setFullMethodName("eventbus.v1.PubSub/" + name)
                .setType(type)
                .build();
    }

    private String name() {
        return "Salesforce's Pub/Sub API at " + config.pubsubUrl();
    }

    private IOException failureOfTransport(Throwable cause) {
        try {
            return new Remote(name(), failure -> null).call(() -> {
                throw new ExecutionException(cause);
            });
        } catch (IOException explained) {
            return explained;
        }
    }

    private Message ask(String name, Message request) throws IOException {
        for (boolean isRenewed = false; ; isRenewed = true) {
            try {
                return ClientCalls.blockingUnaryCall(
                        authorised(),
                        method(name, MethodDescriptor.MethodType.UNARY),
                        CallOptions.DEFAULT.withDeadlineAfter(Remote.TIMEOUT.toSeconds(), TimeUnit.SECONDS),
                        request);
            } catch (StatusRuntimeException e) {
                if (isRenewed || !isTokenRefused(e)) {
                    throw explain(e);
                }
                session.renew();
            }
        }
    }

    private Channel authorised() {
        Metadata headers = new Metadata();
        headers.put(key("accesstoken"), session.token());
        headers.put(key("instanceurl"), session.instance().toString());
        headers.put(key("tenantid"), session.orgId());
        return ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
    }

    private static String errorCode(StatusRuntimeException failure) {
        Metadata trailers = failure.getTrailers();
        return trailers == null ? "" : requireNonNullElse(trailers.get(key("error-code")), "");
    }

    private static Metadata.Key<String> key(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }
}
