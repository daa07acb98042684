package io.headrace.plugins.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.exceptions.ConnectionClosedException;
import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3Client;
import com.hivemq.client.mqtt.mqtt3.Mqtt3ClientBuilder;
import com.hivemq.client.mqtt.mqtt3.exceptions.Mqtt3ConnAckException;
import com.hivemq.client.mqtt.mqtt3.exceptions.Mqtt3SubAckException;
import com.hivemq.client.mqtt.mqtt3.message.auth.Mqtt3SimpleAuth;
import com.hivemq.client.mqtt.mqtt3.message.auth.Mqtt3SimpleAuthBuilder;
import com.hivemq.client.mqtt.mqtt3.message.publish.Mqtt3Publish;
import com.hivemq.client.mqtt.mqtt3.message.subscribe.suback.Mqtt3SubAckReturnCode;
import io.headrace.engine.Names;
import io.headrace.kit.Threads;
import io.headrace.kit.queue.BrokerMessage;
import io.headrace.kit.queue.Inbox;
import io.headrace.kit.queue.QueueSubscription;
import io.headrace.kit.remote.Authorities;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.remote.ServerUrl;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.handler.ssl.util.TrustManagerFactoryWrapper;
import io.reactivex.disposables.CompositeDisposable;
import io.reactivex.schedulers.Schedulers;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One connection to a broker, on an event loop of its own. It acknowledges only on request, and never reconnects. */
final class MqttConnection implements QueueSubscription<Mqtt3Publish> {
    /** The broker bounds only the messages that it wants acknowledged. Past this, reading waits. */
    private static final int MAX_WAITING = 1000;

    private static final String NEVER_SUBSCRIBED = "headrace/ping/" + UUID.randomUUID();

    private final Inbox<Mqtt3Publish> inbox = new Inbox<>();
    private final CompletableFuture<Void> lost = new CompletableFuture<>();

    /** The client acknowledges the messages of a flow that is cancelled, so this is disposed of only once disconnected. */
    private final CompositeDisposable flow = new CompositeDisposable();

    /** The client would end a loop of its own only once no request is open, and a lost connection leaves them open. */
    private final EventLoopGroup loop = new NioEventLoopGroup(1, (ThreadFactory) task -> Threads.daemon("mqtt", task));

    private final Mqtt3AsyncClient client;

    /** Whether a full inbox stops the reading. Off while an answer is awaited, which comes through the same thread. */
    private volatile boolean isBounded;

    /** Quoting a topic costs more than reading a small message, so it is done only when the topic changes. No topic is empty. */
    private String lastTopic = "";

    private String lastPlace = "";

    MqttConnection(MqttType.Config config, String clientId) {
        try {
            client = builder(config)
                    .identifier(clientId)
                    .executorConfig()
                    .nettyExecutor(loop)
                    .applicationScheduler(Schedulers.from(Runnable::run)) // So that a full inbox stops the reading.
                    .applyExecutorConfig()
                    .addDisconnectedListener(context -> end(context.getCause()))
                    .buildAsync();
        } catch (RuntimeException e) {
            stopLoop();
            throw e;
        }
    }

    static @Nullable String explain(Throwable failure) {
        if (failure instanceof Mqtt3ConnAckException refusal) {
            return switch (refusal.getMqttMessage().getReturnCode()) {
                case BAD_USER_NAME_OR_PASSWORD, NOT_AUTHORIZED -> "it refused the login. Check user and password.";
                case IDENTIFIER_REJECTED -> "it refused the client's id. Set another clientId.";
                case UNSUPPORTED_PROTOCOL_VERSION -> "it does not speak MQTT 3.1.1. Turn that version on.";
                default -> "it is not taking connections. Check its log.";
            };
        }
        return failure instanceof ConnectionClosedException
                ? "the connection was lost. Check that it is running, and that no other client has this clientId."
                : null;
    }

    /** Returns whether the broker had kept the session. */
    boolean connect() throws Exception {
        // First, since a kept session's messages follow the broker's answer at once.
        flow.add(client.toRx().publishes(MqttGlobalPublishFilter.ALL, true).subscribe(this::arrive, this::end));
        return await(client.connectWith().cleanSession(false).send()).isSessionPresent();
    }

    Mqtt3SubAckReturnCode subscribe(String filter) throws Exception {
        try {
            return await(client.subscribeWith()
                            .topicFilter(filter)
                            .qos(MqttQos.AT_LEAST_ONCE)
                            .send())
                    .getReturnCodes()
                    .get(0);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Mqtt3SubAckException) {
                return Mqtt3SubAckReturnCode.FAILURE;
            }
            throw e;
        }
    }

    void unsubscribe(String filter) throws Exception {
        await(client.unsubscribeWith().topicFilter(filter).send());
    }

    /**
     * MQTT cannot say what is waiting, but a broker's answer follows whatever the broker has sent before. The client
     * offers no ping, and subscribing again would repeat retained messages, so this drops a subscription that was never
     * made, which a broker must acknowledge all the same.
     */
    @Override
    public boolean hasMore() throws Exception {
        isBounded = false;
        unsubscribe(NEVER_SUBSCRIBED);
        return false;
    }

    @Override
    public List<Mqtt3Publish> receive() throws Exception {
        isBounded = true;
        return inbox.take();
    }

    @Override
    public BrokerMessage open(Mqtt3Publish received) {
        String topic = received.getTopic().toString();
        if (!topic.equals(lastTopic)) {
            lastTopic = topic;
            lastPlace = "A message of topic " + Names.quote(topic);
        }
        return new BrokerMessage(received.getPayloadAsBytes(), Map.of("topic", topic), lastPlace);
    }

    @Override
    public void confirm(List<Mqtt3Publish> stored) {
        stored.forEach(Mqtt3Publish::acknowledge);
    }

    @Override
    public void close() {
        isBounded = false;
        Remote.close(() -> client.disconnect().get(1, SECONDS));
        stopLoop();
    }

    private void arrive(Mqtt3Publish message) {
        while (isBounded && inbox.size() >= MAX_WAITING) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(1));
        }
        inbox.put(message);
    }

    private void end(Throwable cause) {
        inbox.fail(new ExecutionException(cause));
        lost.completeExceptionally(cause);
        flow.dispose();
    }

    /** The client would keep a request for a later connection, so the loss of this one ends the wait too. */
    private <T> T await(CompletableFuture<T> answer) throws Exception {
        try {
            CompletableFuture.anyOf(answer, lost).get(Remote.TIMEOUT.toMillis(), MILLISECONDS);
            return answer.get();
        } catch (TimeoutException e) {
            throw new Remote.Trouble(Remote.SILENT);
        }
    }

    /** This also closes a socket that is still open. */
    private void stopLoop() {
        loop.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(2, SECONDS);
    }

    private static Mqtt3ClientBuilder builder(MqttType.Config config) {
        ServerUrl url = config.url();
        boolean isSecure = Stream.of("ssl", "mqtts", "wss").anyMatch(url::is);
        boolean isWeb = url.is("ws") || url.is("wss");
        Mqtt3ClientBuilder builder = Mqtt3Client.builder()
                .serverHost(url.host())
                .serverPort(url.portOr(isWeb ? (isSecure ? 443 : 80) : (isSecure ? 8883 : 1883)));
        if (isSecure) {
            builder = builder.sslConfig()
                    .trustManagerFactory(new TrustManagerFactoryWrapper(
                            Authorities.read(config.ca()).managers()[0]))
                    .handshakeTimeout(Remote.TIMEOUT.toSeconds(), SECONDS)
                    .applySslConfig();
        }
        if (isWeb) {
            String path = url.uri().getPath();
            builder = builder.webSocketConfig()
                    .serverPath(path.isEmpty() ? "mqtt" : path.substring(1))
                    .applyWebSocketConfig();
        }
        if (config.user() != null) {
            Mqtt3SimpleAuthBuilder.Complete login = Mqtt3SimpleAuth.builder().username(config.user());
            if (config.password() != null) {
                login = login.password(config.password().reveal().getBytes(UTF_8));
            }
            builder = builder.simpleAuth(login.build());
        }
        return builder.transportConfig()
                .socketConnectTimeout(Remote.TIMEOUT.toSeconds(), SECONDS)
                .applyTransportConfig();
    }

    /** Connects with a session that the broker forgets at once. */
    void logInOnly() throws Exception {
        await(client.connectWith().cleanSession(true).send());
    }
}
