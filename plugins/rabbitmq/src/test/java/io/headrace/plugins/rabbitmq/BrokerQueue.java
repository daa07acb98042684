package io.headrace.plugins.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import io.headrace.rig.Daemon;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A queue on RabbitMQ. */
public final class BrokerQueue extends Origin {
    public static final int TLS_PORT = Relay.freePort();
    public static final Supplier<Daemon> BROKER = Daemon.once(() -> {
        Daemon broker = new Daemon();
        String program = Daemon.program("rabbitmq-server");
        broker.certify("tls", "IP:127.0.0.1");
        broker.write("rabbitmq.conf", """
                listeners.tcp.1 = 127.0.0.1:%d
                listeners.ssl.1 = 127.0.0.1:%d
                ssl_options.certfile = %s/tls.pem
                ssl_options.keyfile = %3$s/tls.key
                ssl_options.verify = verify_none
                distribution.listener.interface = 127.0.0.1
                default_user = till
                default_pass = sesame
                log.console = true
                """.formatted(broker.port, TLS_PORT, broker.folder));
        Map.of(
                        "HOME",
                        "",
                        "RABBITMQ_CONFIG_FILE",
                        "rabbitmq.conf",
                        "RABBITMQ_CONF_ENV_FILE",
                        "none",
                        "RABBITMQ_MNESIA_BASE",
                        "data",
                        "RABBITMQ_LOG_BASE",
                        "logs",
                        "RABBITMQ_ENABLED_PLUGINS_FILE",
                        "plugins")
                .forEach((name, file) ->
                        broker.environment.put(name, broker.folder.resolve(file).toString()));
        broker.environment.putAll(Map.of(
                "RABBITMQ_NODENAME",
                "test@localhost",
                "RABBITMQ_DIST_PORT",
                "" + Relay.freePort(),
                "ERL_EPMD_PORT",
                "" + Relay.freePort(),
                "ERL_EPMD_ADDRESS",
                "127.0.0.1",
                "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS",
                "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none"));
        broker.launch(Daemon.program("epmd")); // Otherwise Erlang starts one that nobody ends.
        return broker.start(program);
    });

    public final Channel channel;

    public BrokerQueue() throws Exception {
        relay = new Relay(BROKER.get().port);
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri("amqp://till:sesame@127.0.0.1:" + BROKER.get().port);
        channel = factory.newConnection().createChannel();
        channel.confirmSelect();
        channel.queueDeclare(name, true, false, false, Map.of());
    }

    @Override
    public String keys() {
        return "type: rabbitmq, url: 'amqp://%s', queue: %s, user: till, password: sesame".formatted(address(), name);
    }

    @Override
    public boolean isQueue() {
        return true;
    }

    @Override
    public boolean isExact() {
        return false;
    }

    @Override
    public Map<String, String> mistakes() {
        return Map.of(
                keys().replace("sesame", WRONG_SECRET),
                "Check user and password",
                keys().replace(name, "lost"),
                "no queue 'lost'",
                keys().replace(address(), address() + "/far"),
                "vhost far not found");
    }

    @Override
    public void send(List<String> bodies) throws Exception {
        Map<String, Object> headers = new HashMap<>(headers());
        headers.putAll(Map.of("tries", List.of(Map.of("count", 2)), "exchange", "forged"));
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .headers(headers)
                .contentType("application/json")
                .type("sale")
                .timestamp(Date.from(Instant.ofEpochSecond(7)))
                .build();
        for (String body : bodies) {
            channel.basicPublish("", name, properties, body.getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie();
    }

    @Override
    public Map<String, String> attributes() {
        return Map.of(
                "deliveryTag",
                "1",
                "exchange",
                "",
                "routingKey",
                name,
                "redelivered",
                "false",
                "contentType",
                "application/json",
                "messageType",
                "sale",
                "timestamp",
                "7000",
                "colour",
                "blå",
                "tries",
                Pattern.quote("[{\"count\":2}]"));
    }

    @Override
    public void close() throws IOException {
        channel.getConnection().abort();
        super.close();
    }
}
