<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>
  <artifactId>headrace-plugins</artifactId>
  <packaging>pom</packaging>
  <description>The parent of every plugin that has code. It holds them to the plugin API and the kit.</description>

  <properties>
    <root>${project.basedir}/../..</root>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.7.0</version>
        <executions>
          <execution>
            <id>plugin-boundary</id>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <bannedDependencies>
                  <message>A plugin compiles against headrace-api and headrace-kit only. Other modules may be used in its tests.</message>
                  <searchTransitive>false</searchTransitive>
                  <excludes>
                    <exclude>io.headrace</exclude>
                  </excludes>
                  <includes>
                    <include>io.headrace:headrace-api</include>
                    <include>io.headrace:headrace-kit</include>
                    <include>io.headrace:*:*:*:test</include>
                  </includes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
