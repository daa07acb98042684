package io.headrace.plugins.jdbc;

import io.headrace.rig.DbServer;
import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.TargetSuite;
import org.junit.jupiter.api.Nested;

class DatabasesTest {
    @Nested
    class Query extends SourceSuite<Table.Read> {
        @Override
        protected Table.Read newOrigin() throws Exception {
            return new Table.Read(DbServer.POSTGRESQL, "jdbc-query");
        }
    }

    @Nested
    class Tables extends SourceSuite<Table.Read> {
        @Override
        protected Table.Read newOrigin() throws Exception {
            return new Table.Read(DbServer.POSTGRESQL, "jdbc-tables");
        }
    }

    @Nested
    class PostgresCapture extends SourceSuite<Table.Read> {
        @Override
        protected Table.Read newOrigin() throws Exception {
            return new Table.Read(DbServer.POSTGRESQL, "postgres-cdc");
        }
    }

    @Nested
    class MySqlCapture extends SourceSuite<Table.Read> {
        @Override
        protected Table.Read newOrigin() throws Exception {
            return new Table.Read(DbServer.MARIADB, "mysql-cdc");
        }
    }

    @Nested
    class Target extends TargetSuite<Table.Written> {
        @Override
        protected Table.Written newDestination() throws Exception {
            return new Table.Written();
        }
    }
}
