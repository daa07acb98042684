package io.headrace.plugins.ftp;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.config.StandIn;
import io.headrace.kit.files.FileTransfers;
import io.headrace.kit.files.FolderProbes;
import io.headrace.kit.files.RemoteOptions;
import io.headrace.kit.remote.Authorities;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.remote.ServerUrl;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code type: ftp}. */
public final class FtpType extends Described<FtpType.Config> implements PollingType<FtpType.Config> {
    /** The config of an {@code ftp} source. */
    public record Config(
            @Setting(doc = "The server, as ftp://host:21, or for TLS ftps://host:21.") @StandIn(before = "ftp://")
            ServerUrl url,

            @Setting(doc = "The folder to read. A relative one starts at the user's home.", fallback = ".")
            String path,

            @Setting(doc = "The user to log in as.", fallback = "anonymous")
            String user,

            @Setting(doc = "Its password.", fallback = "anonymous")
            Secret password,

            @Setting(
                    doc = "Whether TLS starts with the connection, as on port 990, rather than on request.",
                    fallback = "false")
            boolean implicitTls,

            @Setting(doc = Authorities.DOC, optional = true) @Nullable
            Path ca,

            @Setting(doc = RemoteOptions.SETTLE_DOC, fallback = "5s")
            Duration settle,

            @Setting(doc = "") RemoteOptions options) {
        public Config {
            FileServer.check(url, "ftp", "ftps");
            options.checkFolder(path);
            if (url.is("ftp") && (implicitTls || ca != null)) {
                throw new IllegalArgumentException(
                        "implicitTls and ca are for TLS, and url has none. Start it with ftps://.");
            }
        }
    }

    public FtpType() {
        super(
                "ftp",
                Config.class,
                "Reads whole files as they appear on an FTP or FTPS server, oldest first. Exactly once.");
    }

    @Override
    public void verify(Config config) {
        Authorities.read(config.ca());
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        return FileTransfers.installed()
                .source(
                        config.path(),
                        config.settle(),
                        config.options(),
                        inlet,
                        remote(config),
                        () -> new FtpServer(config));
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return FolderProbes.listing(remote(config), () -> new FtpServer(config), config.path());
    }

    private static Remote remote(Config config) {
        return new Remote("The server " + config.url(), failure -> null);
    }
}
