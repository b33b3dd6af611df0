"""Default polarity scores of emoji and common emoticons, for any language. They are model-labelled."""

_SYMBOLS_BY_SCORE = {
    0.75: """
        😍 🥰 🤩 😻 ❤ ♥ 💕 💖 💗 💓 💞 💘 💝 💙 💚 💛 💜 🧡
        🤍 💯 👍 👏 🙌 🥳 🎉 🏆 🥇 😁 😃 😄 😀 😊 😋 😘 🤗 <3 :d
        """,
    0.5: """
        ☺ 🙂 😇 😎 😆 😉 😌 😗 😙 😚 😸 😺 🤤 👌 💪 🫶 ❣
        💟 🎊 🌟 ✨ 🌹 💐 🥂 ✅ ✔ ✌ 🤝 🆒 :) :-) ;) ;-) :-d =)
        """,
    0.25: "😂 🤣 😹 😜 😝 😛 🤭 🙏 🔥 ⭐ 🌈 ☀ 🌞 🎁 🎂 🍀 😏 :p",
    -0.25: "😐 😑 😶 🤨 😬 😳 😮 😯 😱 🙃 🥺 😪 😴 💤 😷 🤐 🤷 ⚠ 🚨",
    -0.5: """
        🙁 ☹ 😕 😟 😔 😒 🙄 😢 😥 😓 😰 😨 😧 😦 😣 😭 😿
        😵 🥱 🤒 🤕 🤦 🤡 🙅 ❌ ✖ 🚫 ⛔ 🗑 📉 :( :-( :'( :/
        """,
    -0.75: "😞 😖 😩 😫 😤 😠 😡 🤬 👿 😾 💢 🤢 🤮 💩 💔 👎 🖕",
}

EMOJI = {symbol: score for score, symbols in _SYMBOLS_BY_SCORE.items() for symbol in symbols.split()}
