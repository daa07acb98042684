package io.headrace.plugins.enrich;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.maxmind.db.CHMCache;
import com.maxmind.db.InvalidNetworkException;
import com.maxmind.db.Networks;
import com.maxmind.db.Reader;
import io.headrace.engine.Names;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.io.Documents;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A database in MaxMind's format, with entries laid out as in their City, Country or ASN products. Safe for any thread. */
final class GeoDatabase {
    /** A database is of another kind if none of its first entries has anything that the stage gives. */
    private static final int SAMPLED_NETWORKS = 1000;

    /** A log's addresses come in runs, and writing an entry as JSON takes several times as long as finding it. */
    private static final int CACHED_ADDRESSES = 10_000;

    private record Question(InetAddress address, String language) {}

    private final Path file;
    private final Reader reader;
    private final LoadingCache<Question, String> answers;

    private GeoDatabase(Path file, Reader reader) {
        this.file = file;
        this.reader = reader;
        this.answers = Caffeine.newBuilder()
                .maximumSize(CACHED_ADDRESSES)
                .executor(Runnable::run)
                .build(asked -> lookUp(asked.address(), asked.language()));
    }

    static GeoDatabase read(Path file) throws IOException {
        Reader reader;
        try {
            // Not mapped, since copying a new edition over a mapped file would change it in the middle of a lookup.
            reader = new Reader(file.toFile(), Reader.FileMode.MEMORY, new CHMCache());
            Networks<Object> networks = reader.networks(Object.class);
            for (int i = 0; i < SAMPLED_NETWORKS && networks.hasNext(); i++) {
                if (!summary(networks.next().data(), "en").isEmpty()) {
                    return new GeoDatabase(file, reader);
                }
            }
        } catch (IOException | InvalidNetworkException | RuntimeException e) { // Damage shows as any of these.
            throw new IOException(
                    "is not a whole database in MaxMind's format. Name the .mmdb file itself, unpacked, or download it again.",
                    e);
        }
        throw new IOException("is a " + Names.quote(reader.getMetadata().databaseType())
                + " database, in which no place or network owner was found. Use a City, Country or ASN database.");
    }

    /** The JSON that describes this address, which is {@code null} if the database knows nothing of it. */
    String describe(InetAddress address, String language) {
        return answers.get(new Question(address, language));
    }

    private String lookUp(InetAddress address, String language) {
        if (address instanceof Inet6Address && reader.getMetadata().ipVersion() == 4) {
            return "null"; // The reader would take its first 32 bits for an IPv4 address.
        }
        try {
            Map<String, Object> summary = summary(reader.get(address, Object.class), language);
            return summary.isEmpty() ? "null" : Documents.write(summary);
        } catch (IOException | RuntimeException e) {
            throw Outage.of(new IOException("database: " + file + " is damaged. Replace it with a sound copy.", e));
        }
    }

    private static Map<String, Object> summary(@Nullable Object entry, String language) {
        Map<String, Object> found = new LinkedHashMap<>();
        Object continent = member(entry, "continent");
        put("continentCode", member(continent, "code"), found);
        put("continent", name(continent, language), found);
        Object country = member(entry, "country");
        put("countryCode", member(country, "iso_code"), found);
        put("country", name(country, language), found);
        Object region = member(entry, "subdivisions") instanceof List<?> largestFirst && !largestFirst.isEmpty()
                ? largestFirst.get(0)
                : null;
        put("regionCode", member(region, "iso_code"), found);
        put("region", name(region, language), found);
        put("city", name(member(entry, "city"), language), found);
        put("postalCode", member(member(entry, "postal"), "code"), found);
        Object location = member(entry, "location");
        if (member(location, "latitude") instanceof Number lat && member(location, "longitude") instanceof Number lon) {
            found.put("location", Documents.object("lat", lat, "lon", lon));
        }
        put("accuracyKm", member(location, "accuracy_radius"), found);
        put("timeZone", member(location, "time_zone"), found);
        put("asn", member(entry, "autonomous_system_number"), found);
        put("organization", member(entry, "autonomous_system_organization"), found);
        return found;
    }

    private static @Nullable Object name(@Nullable Object place, String language) {
        Object names = member(place, "names");
        Object name = member(names, language);
        return name != null ? name : member(names, "en");
    }

    private static @Nullable Object member(@Nullable Object parent, String key) {
        return parent instanceof Map<?, ?> map ? map.get(key) : null;
    }

    private static void put(String key, @Nullable Object value, Map<String, Object> found) {
        if (value != null) {
            found.put(key, value);
        }
    }
}
