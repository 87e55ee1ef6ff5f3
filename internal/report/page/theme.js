"use strict";

// The tab's history keeps the choice through a reload. Storage is not to be had in every page opened from a file.
{
  const menu = document.getElementById("theme");
  const apply = () => {
    document.documentElement.style.colorScheme = menu.value;
    history.replaceState(menu.value, "");
  };
  menu.value = history.state ?? menu.value;
  menu.onchange = apply;
  addEventListener("hashchange", apply);
  apply();
}
