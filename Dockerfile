# cachetrial, installed with all that its suites need. See docs/install.md.
FROM debian:12

# git only tells the build its commit.
RUN apt-get update && apt-get install -y --no-install-recommends make git
COPY . /usr/src/cachetrial
WORKDIR /usr/src/cachetrial
RUN mk/packages.sh build reproduce && make install && make clean && apt-get clean

# Any --user can keep a build cache here.
ENV XDG_CACHE_HOME=/tmp/cache
WORKDIR /runs
ENTRYPOINT ["cachetrial"]
CMD ["run", "all"]
