package io.headrace.plugins.enrich;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import java.net.InetAddress;
import java.nio.file.Path;

/** The {@code geoip} stage. */
public final class GeoIpType extends Described<GeoIpType.Config> implements StageType<GeoIpType.Config> {
    private static final DataFiles<GeoDatabase> FILES = new DataFiles<>("database", GeoDatabase::read);

    /** The config of a {@code geoip} stage. */
    public record Config(
            @Setting(doc = "The field that holds an IPv4 or IPv6 address.")
            FieldPath field,

            @Setting(doc = "The field that gets the place or the network's owner.", fallback = "/geo")
            FieldPath into,

            @Setting(
                    doc =
                            "A City, Country or ASN database in MaxMind's .mmdb format. It is read again when it changes.")
            Path database,

            @Setting(
                    doc =
                            "The language of place names, such as de or pt-BR. A name that the database lacks in it is in English.",
                    fallback = "en")
            String language) {
        public Config {
            field.requireSingle();
            into.requireSingle();
        }
    }

    public GeoIpType() {
        super(
                "geoip",
                Config.class,
                "Looks an IP address up in a MaxMind database file, for its place or its network's owner.");
    }

    @Override
    public void verify(Config config) {
        FILES.verify(config.database());
    }

    @Override
    public boolean onlyComputes(Config config) {
        return true;
    }

    @Override
    public Stage create(Config config, Route route) {
        return new EnrichStage<>(config.field(), config.into(), FILES.watch(config.database()), (database, text) -> {
            InetAddress address = IpLiteral.parse(text);
            if (address == null) {
                throw new RecordFault(
                        "NOT_AN_IP_ADDRESS",
                        config.field() + " is " + Names.quote(text)
                                + ", which is not one IP address, and names are not looked up."
                                + " Correct the field, or pass such records over with when.");
            }
            return database.describe(address, config.language());
        });
    }
}
