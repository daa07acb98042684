package io.headrace.plugins.ftp;

import io.headrace.rig.Daemon;
import io.headrace.testkit.Relay;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.ftpserver.DataConnectionConfigurationFactory;
import org.apache.ftpserver.FtpServer;
import org.apache.ftpserver.FtpServerFactory;
import org.apache.ftpserver.command.CommandFactoryFactory;
import org.apache.ftpserver.ftplet.DefaultFtpReply;
import org.apache.ftpserver.ftplet.FtpException;
import org.apache.ftpserver.listener.ListenerFactory;
import org.apache.ftpserver.ssl.SslConfigurationFactory;
import org.apache.ftpserver.usermanager.impl.BaseUser;
import org.apache.ftpserver.usermanager.impl.ConcurrentLoginPermission;
import org.apache.ftpserver.usermanager.impl.WritePermission;

/** A folder on an Apache FtpServer of its own, which runs in this JVM. */
public final class FtpFolder extends ServedFolder {
    /** How its server is set up. */
    public enum Kind {
        /** Without TLS, and without the commands for exact sizes and times. */
        OLD,
        EXPLICIT_TLS,
        IMPLICIT_TLS
    }

    private static final Supplier<Daemon> KEYS = Daemon.once(() -> {
        Daemon keys = new Daemon();
        keys.certify("tls", "IP:127.0.0.1");
        keys.run(
                "openssl",
                "pkcs12",
                "-export",
                "-in",
                "tls.pem",
                "-inkey",
                "tls.key",
                "-out",
                "tls.p12",
                "-passout",
                "pass:sesame");
        return keys;
    });

    private final Kind kind;

    public FtpFolder(Kind kind) {
        this.kind = kind;
    }

    @Override
    public Relay open(String name) throws IOException, FtpException {
        folder =
                Files.createDirectories(KEYS.get().folder.resolve(name + "/in")).getParent();
        SslConfigurationFactory tls = new SslConfigurationFactory();
        tls.setKeystoreFile(KEYS.get().folder.resolve("tls.p12").toFile());
        tls.setKeystorePassword("sesame");
        DataConnectionConfigurationFactory data = new DataConnectionConfigurationFactory();
        data.setPassiveAddress("127.0.0.1");
        ListenerFactory listener = new ListenerFactory();
        listener.setServerAddress("127.0.0.1");
        listener.setPort(Relay.freePort());
        listener.setSslConfiguration(tls.createSslConfiguration());
        listener.setImplicitSsl(kind == Kind.IMPLICIT_TLS);
        listener.setDataConnectionConfiguration(data.createDataConnectionConfiguration());
        FtpServerFactory factory = new FtpServerFactory();
        factory.addListener("default", listener.createListener());
        if (kind == Kind.OLD) {
            CommandFactoryFactory commands = new CommandFactoryFactory();
            List.of("FEAT", "MLSD", "MLST", "MDTM", "SIZE")
                    .forEach(command -> commands.addCommand(
                            command,
                            (session, context, request) ->
                                    session.write(new DefaultFtpReply(502, "Not implemented."))));
            factory.setCommandFactory(commands.createCommandFactory());
        }
        BaseUser user = new BaseUser();
        user.setName("till");
        user.setPassword("sesame");
        user.setHomeDirectory(folder.toString());
        user.setAuthorities(List.of(new WritePermission(), new ConcurrentLoginPermission(0, 0)));
        factory.getUserManager().save(user);
        FtpServer server = factory.createServer();
        server.start();
        return new Relay(listener.getPort());
    }

    @Override
    public String keys(String address) {
        return "type: ftp, user: till, password: sesame, url: '"
                + (kind == Kind.OLD
                        ? "ftp://" + address + "'"
                        : "ftps://" + address + "'" + ca() + ", implicitTls: " + (kind == Kind.IMPLICIT_TLS));
    }

    @Override
    public Map<String, String> mistakes(String keys) {
        Map<String, String> mistakes = new HashMap<>(Map.of(
                keys.replace("sesame", Subject.WRONG_SECRET),
                "Check user and password",
                keys.replace("path: in", "path: lost"),
                "/lost/ does not exist"));
        if (kind != Kind.OLD) {
            mistakes.put(keys.replace(ca(), ""), "its certificate is not trusted");
            mistakes.put(keys.replace("127.0.0.1", "localhost"), "its certificate is not trusted");
        }
        if (kind == Kind.EXPLICIT_TLS) {
            mistakes.put(keys.replace("implicitTls: false", "implicitTls: true"), "remove implicitTls");
        }
        if (kind == Kind.IMPLICIT_TLS) {
            mistakes.put(keys.replace("implicitTls: true", "implicitTls: false"), "with implicitTls: true");
        }
        return mistakes;
    }

    private static String ca() {
        return ", ca: " + KEYS.get().folder.resolve("tls.pem");
    }
}
